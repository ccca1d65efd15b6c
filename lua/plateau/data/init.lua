-- Frames with all their methods.

local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local result = require "plateau.base.result"

---@class plateau.Frame
---@field stset fun(self: plateau.Frame, ...): plateau.Frame
---@field keep fun(self: plateau.Frame, ...): plateau.Frame
---@field drop fun(self: plateau.Frame, ...): plateau.Frame
---@field keep_if fun(self: plateau.Frame, ...): plateau.Frame
---@field drop_if fun(self: plateau.Frame, ...): plateau.Frame
---@field sort fun(self: plateau.Frame, ...): plateau.Frame
---@field rename fun(self: plateau.Frame, ...): plateau.Frame
---@field generate fun(self: plateau.Frame, ...): plateau.Frame
---@field replace fun(self: plateau.Frame, ...): plateau.Frame
---@field destring fun(self: plateau.Frame, ...): plateau.Frame
---@field encode fun(self: plateau.Frame, ...): plateau.Frame
---@field decode fun(self: plateau.Frame, ...): plateau.Frame
---@field append fun(self: plateau.Frame, ...): plateau.Frame
---@field merge fun(self: plateau.Frame, ...): plateau.Frame
---@field filter fun(self: plateau.Frame, ...): plateau.Frame
---@field describe fun(self: plateau.Frame, ...): table
---@field list fun(self: plateau.Frame, ...): table
---@field summarize fun(self: plateau.Frame, ...): table
---@field tabulate fun(self: plateau.Frame, ...): table
---@field table1 fun(self: plateau.Frame, ...): table
local Frame = frame.Frame

---Each method's module and function there. Modules load on first use.
local METHODS = {
  stset = { "outcome", "stset" },
  keep = { "arrange", "keep" },
  drop = { "arrange", "drop" },
  keep_if = { "arrange", "keep_if" },
  drop_if = { "arrange", "drop_if" },
  sort = { "arrange", "sort" },
  rename = { "arrange", "rename" },
  generate = { "compute", "generate" },
  replace = { "compute", "replace" },
  destring = { "compute", "destring" },
  encode = { "compute", "encode" },
  decode = { "compute", "decode" },
  append = { "combine", "append" },
  merge = { "combine", "merge" },
  filter = { "recipe", "filter" },
  describe = { "summary", "describe" },
  list = { "summary", "list" },
  summarize = { "summary", "summarize" },
  tabulate = { "summary", "tabulate" },
  table1 = { "table1", "run" },
}

for method, home in pairs(METHODS) do
  Frame[method] = function(d, ...)
    if result.kind(d) ~= "frame" then
      errors.raise("%s is a method of a frame; call it with a colon, as in d:%s(...)", method, method)
    end
    return require("plateau.data." .. home[1])[home[2]](d, ...)
  end
end

return frame
