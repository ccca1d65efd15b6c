-- Frames with all their methods.

local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local result = require "plateau.base.result"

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
  frame.Frame[method] = function(d, ...)
    if result.kind(d) ~= "frame" then
      errors.raise("%s is a method of a frame; call it with a colon, as in d:%s(...)", method, method)
    end
    return require("plateau.data." .. home[1])[home[2]](d, ...)
  end
end

return frame
