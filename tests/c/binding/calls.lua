-- Records real calls of every primitive, by taking the tour. Returns { name, run, arguments } for each.
local core = require "plateau.core"
local libraries = require "support.libraries"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

-- The settings that choose what a primitive does. Calls that agree in these count as one kind.
local SETTINGS =
  { "baseline", "criterion", "cure", "distribution", "family", "knockoffs", "margin", "penalty", "transposed" }
local SWITCHES = { "groups", "held_out", "sign_penalty" }

local function kind_of(arguments)
  local words = {}
  for _, argument in ipairs(list.concat(arguments, type(arguments[1]) == "table" and { arguments[1][1] } or {})) do
    if type(argument) == "table" then
      for _, name in ipairs(SETTINGS) do
        words[#words + 1] = type(argument[name]) ~= "table" and tostring(argument[name]) or ""
      end
      for _, name in ipairs(SWITCHES) do
        words[#words + 1] = tostring((argument[name] or 0) ~= 0)
      end
    end
  end
  return table.concat(words, " ")
end

local primitives, calls, counts, kinds = options.merge(core), {}, {}, {}
for name, primitive in pairs(primitives) do
  counts[name] = 0
  core[name] = function(...)
    local arguments = table.pack(...)
    local kind = name .. kind_of(arguments)
    if counts[name] < 2 or not kinds[kind] then
      counts[name], kinds[kind] = counts[name] + 1, true
      for k = 1, arguments.n do -- the caller may change its tables afterwards
        arguments[k] = type(arguments[k]) == "table" and options.merge(arguments[k]) or arguments[k]
      end
      calls[#calls + 1] = { name = name, run = primitive, arguments = arguments }
    end
    return primitive(...)
  end
end

-- The tours use every primitive, and each of their main variants, on tiny data. Their files go in the current folder.
local tours = package.searchpath("c.binding.tour.base", package.path):match "^(.*)/"
for _, name in ipairs(require("plateau.io.files").list(tours)) do
  dofile(tours .. "/" .. name)
end

-- Without an optional library, Lua refuses before it reaches that library's primitives.
local has_all = libraries.has "rdata" and libraries.has "freexl" and libraries.has "xlsxwriter"
for name, primitive in pairs(primitives) do
  assert(counts[name] > 0 or not has_all, name .. " is not called in tests/c/binding/tour")
  core[name] = primitive
end
return calls
