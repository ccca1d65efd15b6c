-- The covariates of a simulation: drawn at random, or taken from the user's data.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local covariates = {}

---Effects are stated for covariates with this standard deviation, as in the paper.
local SD = 0.5
local MOST_VALUES = 2 ^ 31

---@class plateau.SimulatedTerm
---@field name string
---@field values plateau.Vector
---@field centre number
---@field scale number turns an effect into a coefficient; zero for a constant column

---@class plateau.SimulatedCovariates
---@field data plateau.Frame
---@field forced_variables string|string[] as a spec names them
---@field forced plateau.SimulatedTerm[]
---@field candidates string[]
---@field candidate fun(position: integer): plateau.SimulatedTerm
---@field blocks? { size: integer, correlation: number, equal: boolean, sd: number } when they are the whole covariance

---@param name string
---@param values plateau.Vector
---@return plateau.SimulatedTerm
local function measured_term(name, values)
  local means, sds = core.moments({ values }, #values)
  return { name = name, values = values, centre = means[1], scale = sds[1] > 0 and SD / sds[1] or 0 }
end

---@param name string
---@param values plateau.Vector
---@return plateau.SimulatedTerm
local function standard_term(name, values)
  return { name = name, values = values, centre = 0, scale = 1 }
end

---@param prefix string
---@param count integer
---@return string[]
local function numbered(prefix, count)
  return list.map(list.range(count), function(j)
    return prefix .. j
  end)
end

---Ties evenly spaced candidates to the first forced-in covariate.
---@param settings table
---@param forced plateau.Vector[]
---@return table fields for core.simulate_covariates
local function anchoring(settings, forced)
  if settings.confounded == 0 then
    return {}
  elseif #forced == 0 or settings.confounded > settings.p then
    errors.raise "simulate: 'confounded' needs a forced-in covariate, and can be at most p"
  end
  local correlations = {}
  for j = 1, settings.p do
    correlations[j] = 0
  end
  for k = 0, settings.confounded - 1 do
    correlations[k * settings.p // settings.confounded + 1] = settings.confounding
  end
  return {
    anchor = core.combine({ forced[1] }, settings.n, core.vector { 1 / SD }),
    anchor_correlation = core.vector(correlations),
  }
end

---@param settings table the checked options of simulate
---@return plateau.SimulatedCovariates
function covariates.draw(settings)
  local count, seed = settings.forced or 2, settings.seed
  if type(count) ~= "number" or settings.candidates then
    errors.raise "simulate: variables can be named only together with the option 'data'"
  elseif settings.n * (settings.p + count + settings.factors) > MOST_VALUES then
    errors.raise("simulate: n times p can be at most %d (16 GB); make one smaller", MOST_VALUES)
  end
  local equal = settings.blocks == "equal"
  local forced = core.simulate_covariates { n = settings.n, p = count, sd = SD, seed = core.derive_seed(seed, "z") }
  local design = { equal = equal, sd = SD, seed = core.derive_seed(seed, "x") }
  local candidates = core.simulate_covariates(options.merge(settings, design, anchoring(settings, forced)))
  local forced_names, names = numbered("z", count), numbered("x", settings.p)
  local term = settings.margin == "counts" and measured_term or standard_term
  local only_blocks = settings.margin ~= "counts" and settings.factors == 0 and settings.confounded == 0
  return {
    data = frame.new(list.concat(forced_names, names), list.concat(forced, candidates)),
    forced_variables = forced_names,
    forced = list.map(forced_names, function(name, j)
      return standard_term(name, forced[j])
    end),
    candidates = names,
    candidate = function(j)
      return term(names[j], candidates[j])
    end,
    blocks = only_blocks and { size = settings.block_size, correlation = settings.correlation, equal = equal, sd = SD }
      or nil,
  }
end

---@param variable { name: string }
---@return string
local function name_of(variable)
  return variable.name
end

---The complete rows of the user's variables, on their own scale.
---@param settings table the checked options of simulate
---@return plateau.SimulatedCovariates
function covariates.borrow(settings)
  local terms, varlist = require "plateau.data.terms", require "plateau.data.varlist"
  local d, effects = settings.data, require "plateau.data.terms.effects"
  frame.check(d, "simulate")
  if type(settings.forced) == "number" then
    errors.raise "simulate: with 'data', the option 'forced' must name variables"
  end
  local forced = settings.forced and effects.expand(d, settings.forced) or {}
  local is_forced = list.positions(list.map(effects.variables(forced), name_of))
  local candidates = list.filter(varlist.expand(d, settings.candidates or "*", { numeric_only = true }), function(found)
    return not is_forced[found.name]
  end)
  local names = list.map(list.concat(effects.variables(forced), candidates), name_of)
  local data = frame.new(
    names,
    list.map(names, function(name)
      return d:find(name)
    end)
  )
  local rows = terms.complete_rows(data, names)
  if #rows < 2 then
    errors.raise "simulate: fewer than two rows have values for all the covariates"
  end
  data = #rows < data.size and data:take(rows) or data
  rows = list.range(data.size)
  local forced_terms, candidate_terms = terms.learn(data, forced, rows), terms.learn(data, candidates, rows)
  return {
    data = data,
    forced_variables = settings.forced or {},
    forced = list.map(terms.columns(data, forced_terms), function(values, j)
      return measured_term(forced_terms[j].name, values)
    end),
    candidates = list.map(candidate_terms, name_of),
    candidate = function(j)
      return measured_term(candidate_terms[j].name, terms.columns(data, { candidate_terms[j] })[1])
    end,
  }
end

return covariates
