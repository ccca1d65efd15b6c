-- The bootstrap of any function of a model, where the delta method lacks a part of the uncertainty.

local again = require "plateau.model.again"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local fit = require "plateau.model.fit"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local population = require "plateau.model.effects.population"
local vector = require "plateau.data.vector"

local resampling = {}

---Draws patients, or clusters, with all their rows.
---@param d plateau.Frame
---@param model plateau.Fit
---@return fun(seed: integer): plateau.Frame
---@return integer units how many there are to draw
local function sampler(d, model)
  local id, unit = d.outcome.id, model.spec.cluster or d.outcome.id
  local names = list.unique(list.concat(outcome.names(d.outcome), population.variables(model), { unit }))
  local observed = outcome.of(d, "margins").rows
  local slim = d:rebuilt(names, d:gather(names, core.vector(observed)), #observed)
  slim.keys = nil
  local members, key = {}, unit and slim:find(unit).values or vector.of(vector.ROW, slim.size)
  for row, group in ipairs(vector.integers(core.group_rows({ key }, slim.size).of)) do
    members[group] = list.append(members[group] or {}, { row })
  end
  return function(seed)
    local rows, draws = {}, {}
    for k, uniform in ipairs(core.array(core.uniform(#members, seed))) do
      for _, row in ipairs(members[math.ceil(uniform * #members)]) do
        rows[#rows + 1], draws[#rows + 1] = row, k
      end
    end
    local sample = slim:take(rows)
    -- A patient who is drawn twice is two patients.
    local renumbered = id and column.numbers(core.group_rows({ core.vector(draws), sample:find(id).values }, #rows).of)
    return renumbered and sample:with({ id }, { renumbered }) or sample
  end,
    #members
end

---Gives each value the deviations of its replicates in place of a gradient.
---@param group plateau.Population
---@param values plateau.Value[]
---@param compute fun(model: plateau.Fit): number[] the same values, of a model that was fitted to a sample
---@param settings { bootstrap: integer, seed: integer }
function resampling.add_errors(group, values, compute, settings)
  local model, d = group.model, group.source
  local given = again(model)
  given.bootstrap, given.cluster = given.bootstrap and 0, nil
  if not (d.outcome and fitted.same_sample(model, fit.run(d, given))) then
    errors.raise "margins: this quantity's errors come from a bootstrap, so give the data that the model was fitted to"
  end
  local draw, units = sampler(d, model)
  local replicates, drawn = {}, 0
  while #replicates < settings.bootstrap do
    drawn = drawn + 1
    local succeeded, found = errors.attempt(function()
      return compute(fit.run(draw(core.derive_seed(settings.seed, "margins", drawn)), given))
    end)
    replicates[#replicates + 1] = succeeded and found or nil
    if drawn - #replicates > settings.bootstrap / 4 then
      errors.raise(
        "margins: too many bootstrap samples cannot be fitted; use fewer terms or a parametric model (%s)",
        found
      )
    end
  end
  -- The bootstrap of few clusters understates a variance by their number less one, over their number.
  local divisor = math.sqrt((#replicates - 1) * (units - 1) / units)
  for k, own in ipairs(values) do
    local column_of = core.vector(list.pluck(replicates, k))
    local deviations = { "subtract", column_of, core.aggregate(column_of, nil, "mean")[1] }
    own.gradient = core.array(vector.of({ "divide", deviations, divisor }, #replicates))
    own.degrees = model.spec.cluster and units - 1
  end
end

return resampling
