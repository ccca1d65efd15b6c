-- Which variables each part has forced in, and which it has as candidates, before and after a recipe.

local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local recipe = require "plateau.data.recipe"
local varlist = require "plateau.data.varlist"

local PARTS = require "plateau.model.parts"

local roles = {}

---@param variables { name: string }[]
---@param names table<string, any>
---@param wanted boolean whether to keep those among the names, or the others
---@return table[]
local function among(variables, names, wanted)
  return list.filter(variables, function(variable)
    return (names[variable.name] ~= nil) == wanted
  end)
end

---Applies a function to each part's list, once if the parts share it.
---@param lists table<plateau.Part, any>
---@param transform fun(items: any): table
---@return table<plateau.Part, table>
function roles.for_parts(lists, transform)
  local incidence = transform(lists.incidence)
  return { incidence = incidence, latency = lists.latency == lists.incidence and incidence or transform(lists.latency) }
end

---@param lists table<plateau.Part, { name: string }[]>
---@return string[]
function roles.names(lists)
  local names = roles.for_parts(lists, function(variables)
    return list.pluck(variables, "name")
  end)
  return names.latency == names.incidence and names.latency or list.unique(list.concat(names.incidence, names.latency))
end

---A wildcard leaves out whatever is forced into either part; a variable named outright only leaves its own part's list.
---@param d plateau.Frame
---@param spec plateau.Spec
---@param owner string
---@return table forced
---@return table candidates
---@return string[] withheld what a wildcard leaves out of a part that it is not forced into
function roles.expand(d, spec, owner)
  local forced = roles.for_parts(spec --[[@as table]], function(wanted)
    return effects.expand(d, wanted)
  end)
  local variables_of = roles.for_parts(forced, effects.variables)
  local anywhere, withheld = list.positions(roles.names(variables_of)), {}
  local listed = roles.for_parts(spec.candidates or {}, function(wanted)
    return wanted and varlist.expand(d, wanted, { numeric_only = true }) or {}
  end)
  local of_design = list.positions(list.append(outcome.names(d.outcome), { spec.cluster or spec.strata, spec.strata }))
  local also_forced = roles.for_parts(listed, function(variables)
    return among(variables, anywhere, true)
  end)
  local candidates = roles.for_parts(listed, function(variables)
    return list.filter(variables, function(variable)
      return not (variable.wildcard and (anywhere[variable.name] or of_design[variable.name]))
    end)
  end)
  for _, part in ipairs(PARTS) do
    local own = list.positions(list.pluck(variables_of[part], "name"))
    local repeated = list.filter(also_forced[part], function(variable)
      return own[variable.name] and not variable.wildcard
    end)
    candidates[part] = repeated[1] and list.without(candidates[part], repeated) or candidates[part]
    for _, variable in ipairs(among(also_forced[part], own, false)) do
      withheld[#withheld + 1] = variable.wildcard and variable.name or nil
    end
  end
  local in_recipe = spec.recipe and list.concat(candidates.incidence, candidates.latency) or {}
  for _, variable in ipairs(among(in_recipe, anywhere, true)) do
    if not variable.factor then
      errors.raise("%s: the recipe would change '%s', which is also forced in; force in a copy", owner, variable.name)
    end
  end
  if spec.candidates and #candidates.incidence + #candidates.latency == 0 then
    errors.raise("%s: no candidate is left once the outcome, text and forced-in variables are set aside", owner)
  end
  return forced, candidates, withheld
end

---These variables, and the genes that a recipe made of any of them.
---@param learned plateau.LearnedRecipe
---@param names string[]
---@return table<string, integer>
local function descendants(learned, names)
  local found = list.positions(names)
  for _, stage in ipairs(learned.stages) do
    for j, probes in ipairs(stage.probes or {}) do
      for _, probe in ipairs(probes) do
        found[stage.names[j]] = found[stage.names[j]] or found[probe]
      end
    end
  end
  return found
end

---Learns the recipe on some rows and replays it on all. Factors pass it by.
---@param d plateau.Frame
---@param training integer[]
---@param candidates table
---@param steps table
---@return plateau.Frame prepared
---@return table candidates those that survive
---@return table learned
function roles.prepare(d, training, candidates, steps)
  local numeric = roles.for_parts(candidates, function(variables)
    return list.filter(variables, function(variable)
      return not variable.factor
    end)
  end)
  local offered = roles.names(numeric)
  local learned, prepared, names = recipe.learn(steps, d, offered, training)
  local known = list.positions(offered)
  local surviving = roles.for_parts(candidates, function(variables)
    local listed_names = list.pluck(variables, "name")
    local own, from_own = list.positions(listed_names), descendants(learned, listed_names)
    local kept = list.filter(names, function(name)
      return from_own[name]
    end)
    local made = list.map(kept, function(name)
      return variables[own[name]] or { name = name }
    end)
    return list.append(made, among(variables, known, false))
  end)
  return prepared, surviving, learned
end

return roles
