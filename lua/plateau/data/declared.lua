-- What a frame remembers of its variables by name: the outcome, and the keys on which its rows repeat.

local list = require "plateau.base.list"
local options = require "plateau.base.options"
local vector = require "plateau.data.vector"

local declared = {}

---The frame with what it remembers brought up to date, once variables have been renamed or have gone.
---@param d plateau.Frame changed in place, so it must be new
---@param renamed? table<string, string>
---@return plateau.Frame
function declared.follow(d, renamed)
  local function new_name(name)
    name = renamed and renamed[name] or name
    return d.columns[name] and name or nil
  end
  local outcome = options.merge(d.outcome or {})
  for _, field in ipairs(d.outcome and require("plateau.data.outcome").variables(outcome) or {}) do
    if not new_name(outcome[field]) then
      d.outcome, d.notes =
        nil, list.concat(d.notes or {}, { "The outcome went with them; declare another with stset." })
      break
    end
    outcome[field] = new_name(outcome[field])
    d.outcome = outcome
  end
  local keys = {}
  for _, key in ipairs(d.keys or {}) do
    local names = list.filter(key, new_name)
    keys[#keys + 1] = #names == #key and list.map(names, new_name) or nil
  end
  d.keys = keys[1] and keys
  return d
end

declared.NAMES = { "_t", "_d", "_t0", "_st" }

---One of the variables that Stata's stset makes. They are not stored, so that no wildcard or file picks them up.
---@param d plateau.Frame
---@param name string
---@return plateau.Column?
function declared.column(d, name)
  if not (d.outcome and list.positions(declared.NAMES)[name]) then
    return nil
  end
  local found = require("plateau.data.outcome").of(d, name)
  local formulas = {
    _t = found.time,
    _d = found.event,
    _t0 = found.entry or { "multiply", found.time, 0 },
    _st = { "untrue", { "missing", found.time } },
  }
  return { type = "number", values = vector.of(formulas[name], d.size) }
end

---The frame with those of them that a list of variables names.
---@param d plateau.Frame
---@param variables string|string[]|nil
---@return plateau.Frame
function declared.including(d, variables)
  for _, name in ipairs(type(variables) == "table" and variables or list.words(tostring(variables or ""))) do
    local made = not d.columns[name] and declared.column(d, name)
    d = made and d:with({ name }, { made }) or d
  end
  return d
end

return declared
