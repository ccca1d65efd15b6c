-- The imputed data behind each pooled model. They are the patients' values, so they are kept apart from its fields.

local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

---What a model that was pooled has besides.
---@class plateau.Fit
---@field auxiliary? plateau.Varlist

---@alias plateau.Completed { model: plateau.Fit, data: plateau.Frame }

local completed = {}

---@type table<plateau.Fit, { original: plateau.Frame, names: string[], members: plateau.Completed[] }>
local origins = setmetatable({}, { __mode = "k" })

---@param pooled plateau.Fit
---@param original plateau.Frame
---@param members plateau.Completed[]
function completed.keep(pooled, original, members)
  origins[pooled] = { original = original, names = list.pluck(pooled.filled, "variable"), members = members }
end

---@param a plateau.Frame
---@param b plateau.Frame
---@param names string[]
---@return boolean
local function agree(a, b, names)
  return a.size == b.size
    and #list.filter(names, function(name)
        local own, other = a.columns[name], b.columns[name]
        return not other or #vector.where(vector.differ(own.values, other.values), a.size) > 0
      end)
      == 0
end

---Each imputation's model and data, if these are the data that were imputed. Otherwise, both as given.
---@param model plateau.Fit
---@param d plateau.Frame
---@return plateau.Completed[]
function completed.of(model, d)
  local origin = origins[model]
  if not (origin and agree(origin.original, d, model:variables())) then
    return { { model = model, data = d } }
  end
  return list.map(origin.members, function(member)
    local filled = list.map(origin.names, function(name)
      return member.data.columns[name]
    end)
    return { model = member.model, data = d:with(origin.names, filled) }
  end)
end

return completed
