-- Each candidate's multiple of lambda: the user's own, and the adaptive lasso's.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local PARTS = require "plateau.model.parts"

local weights = {}

---Refuses a weight for something that is not a candidate. A recipe may have filtered it out, so then any name passes.
---@param design plateau.Design
---@param spec plateau.Spec
function weights.check_names(design, spec)
  local by_part = spec.weights --[[@as table]]
  for _, part in ipairs(spec.recipe and {} or PARTS) do
    local names = {}
    for _, other in ipairs(by_part.incidence == by_part.latency and PARTS or { part }) do
      for _, term in ipairs(design.terms[other].candidates) do
        list.append(names, { term.name, term.variable })
      end
    end
    local known = list.positions(names)
    for _, name in ipairs(list.keys(by_part[part] or {})) do
      if not known[name] then
        errors.raise("option 'weights' names '%s', which is not a candidate%s", name, errors.suggest(name, names))
      end
    end
  end
end

---The problem with the specification's weights. A factor's weight goes to each of its levels.
---@param problem plateau.Problem
---@param candidates table<plateau.Part, plateau.Term[]>
---@param spec plateau.Spec
---@return plateau.Problem
function weights.attach(problem, candidates, spec)
  if not spec.weights then
    return problem
  end
  local vectors = {}
  for _, part in ipairs(PARTS) do
    local given = spec.weights[part] or {}
    vectors[part] = core.vector(list.map(candidates[part], function(term)
      return given[term.name] or given[term.variable] or 1
    end))
  end
  return options.merge(problem, { weights = vectors })
end

---The problem with each weight divided by the size of a first estimate, so that its zeros stay out (Zou 2006).
---@param problem plateau.PenalizedJob
---@param first plateau.Estimate
---@return plateau.Problem
function weights.adapt(problem, first)
  local vectors = {}
  for _, part in ipairs(PARTS) do
    local columns, own = problem[part], problem.weights and problem.weights[part]
    vectors[part] = core.vector(list.map(columns.candidates, function(_, j)
      local weight = own and own[j] or 1
      return weight == 0 and 0 or weight / math.abs(first.coefficients[part][#columns.forced + j] or 0)
    end))
  end
  return options.merge(problem, { weights = vectors })
end

return weights
