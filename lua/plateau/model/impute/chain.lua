-- Draws of missing covariates that agree with the model of the outcome (Bartlett et al. 2015; Beesley et al. 2016).
--
-- Each variable in turn is drawn from its regression on the others times the outcome's likelihood, which carries the
-- cure fraction, the interactions and the splines. Fresh Bayesian bootstrap weights stand for the parameters' error.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local terms = require "plateau.data.terms"
local vector = require "plateau.data.vector"
local working = require "plateau.model.working"

local PARTS = require "plateau.model.parts"

---A variable with gaps.
---@class plateau.Gaps
---@field name string
---@field rows plateau.Vector
---@field levels? number[] the stored values of a factor

---A model whose likelihood a draw must respect.
---@class plateau.ChainOutcome
---@field outcome plateau.Outcome
---@field terms table<plateau.Part, plateau.Term[]>
---@field model plateau.Model
---@field fitted? plateau.WorkingModel the latest
---@field start? plateau.Vector its estimate

---@class plateau.Chain
---@field data plateau.Frame the model's rows and variables, with every gap filled
---@field gaps plateau.Gaps[]
---@field plain plateau.Term[] of every variable alone
---@field outcomes plateau.ChainOutcome[]
---@field seed integer
---@field draws integer how many streams were used
local Chain = {}
Chain.__index = Chain

local chain = {}

local DONORS = 10

---@param fields table
---@return plateau.Chain
function chain.new(fields)
  return setmetatable(options.merge(fields, { draws = 0 }), Chain)
end

---@param count integer
---@return plateau.Vector
function Chain:uniform(count)
  self.draws = self.draws + 1
  return core.uniform(count, core.derive_seed(self.seed, "impute", self.draws))
end

---@param data plateau.Frame
---@param by_part table<plateau.Part, plateau.Term[]>
---@return plateau.Columns
local function columns_of(data, by_part)
  return { incidence = terms.columns(data, by_part.incidence), latency = terms.columns(data, by_part.latency) }
end

---A value for each missing row, and the log of its chance before the outcome is known.
---@alias plateau.Candidate { values: plateau.Formula, prior: plateau.Formula }

---Each level in turn against the later ones, by logistic regression.
---@param self plateau.Chain
---@param gaps plateau.Gaps
---@param others plateau.Vector[]
---@param weight plateau.Vector
---@return plateau.Candidate[]
local function levels_for(self, gaps, others, weight)
  local values, n = self.data.columns[gaps.name].values, self.data.size
  local passed = 0 ---@type plateau.Formula
  return list.map(gaps.levels, function(level, k)
    if k == #gaps.levels then
      return { values = level, prior = passed }
    end
    local is_level = vector.of({ "equal", values, level }, n)
    local odds = vector.at(core.regress_covariate(is_level, others, weight, true), gaps.rows)
    passed = vector.of({ "subtract", passed, { "log", { "add", 1, { "exp", odds } } } }, #gaps.rows)
    weight = vector.of({ "choose", is_level, 0, weight }, n)
    return { values = level, prior = { "add", passed, odds } }
  end)
end

---The values of patients whose regression predicts about the same, so any shape of distribution is kept. The present
---value stands among them, which makes the choice exact in the long run, however few they are.
---@param self plateau.Chain
---@param gaps plateau.Gaps
---@param others plateau.Vector[]
---@param weight plateau.Vector
---@return plateau.Candidate[]
local function donors_for(self, gaps, others, weight)
  local values, n, count = self.data.columns[gaps.name].values, self.data.size, #gaps.rows
  local means, sds = core.moments({ values }, n)
  local standard = vector.of({ "divide", { "subtract", values, means[1] }, sds[1] > 0 and sds[1] or 1 }, n)
  local order = core.order_rows({ core.regress_covariate(standard, others, weight), self:uniform(n) }, n)
  local rank = vector.at(core.scatter(vector.of(vector.ROW, n), order, n), gaps.rows)
  local width = math.min(n, 2 * math.ceil(math.sqrt(n)))
  local before = { "max", 0, { "min", { "subtract", rank, width // 2 }, n - width } }
  return list.map(list.range(DONORS + 1), function(k)
    local place = { "add", before, { "ceil", { "multiply", self:uniform(count), width } } }
    local donors = k > DONORS and gaps.rows or vector.at(order, vector.of(place, count))
    return { values = vector.at(values, donors), prior = { "log", vector.at(weight, donors) } }
  end)
end

---The log-likelihood of each row's outcome, which is missing for a combination of levels that the model lacks.
---@param self plateau.Chain
---@param tried plateau.Frame
---@param rows integer[] the patient of each of its rows
---@return plateau.Formula
local function likelihood_of(self, tried, rows)
  local sum = list.map(self.outcomes, function(one)
    local at = one.fitted(columns_of(tried, one.terms), #rows)
    local known = vector.of({ "multiply", { "add", at.incidence or 0, at.latency }, 0 }, #rows)
    for _, part in ipairs(PARTS) do
      at[part] = at[part] and vector.of({ "otherwise", at[part], 0 }, #rows)
    end
    return {
      "add",
      known,
      core.likelihood(one.outcome:take(rows), at --[[@as plateau.LikelihoodPoint]]).value,
    }
  end)
  return vector.fold("add", sum)
end

---@param gaps plateau.Gaps
---@param weight plateau.Vector
function Chain:redraw(gaps, weight)
  local data, count = self.data, #gaps.rows
  local others = terms.columns(
    data,
    list.filter(self.plain, function(term)
      return term.variable ~= gaps.name
    end)
  )
  local candidates = (gaps.levels and levels_for or donors_for)(self, gaps, others, weight)
  local function stacked(field)
    local each = list.map(candidates, function(candidate)
      return vector.of(field and candidate[field] or gaps.rows, count)
    end)
    return core.interleave(each, count)
  end
  local patients, values, source = stacked(), stacked "values", data.columns[gaps.name]
  local tried = data:take(patients):with({ gaps.name }, { column.with_values(source, values) })
  -- The largest log chance plus Gumbel noise is a draw with those chances.
  local noise = { "negate", { "log", { "negate", { "log", self:uniform(#values) } } } }
  local posterior = { "add", stacked "prior", likelihood_of(self, tried, vector.integers(patients)) }
  local best_first = vector.of({ "negate", { "add", posterior, noise } }, #values)
  local ranked = core.order_rows({ patients, best_first }, #values)
  local best =
    vector.at(ranked, vector.of({ "add", { "multiply", { "subtract", vector.ROW, 1 }, #candidates }, 1 }, count))
  local filled = core.scatter(vector.at(values, best), gaps.rows, data.size, source.values)
  self.data = data:with({ gaps.name }, { column.with_values(source, filled) })
end

---Draws the parameters, and then every missing value once.
function Chain:sweep()
  local n, sampling = self.data.size, self.outcomes[1].outcome.weight
  local scale = sampling and { "divide", sampling, core.moments({ sampling }, n)[1] } or 1
  local weight = vector.of({ "multiply", { "negate", { "log", self:uniform(n) } }, scale }, n)
  for _, one in ipairs(self.outcomes) do
    local weighted = outcome_value.new(options.merge(one.outcome, { weight = weight }))
    local fitted, start = working.fit(weighted, columns_of(self.data, one.terms), { one.model }, one.start)
    one.fitted = fitted or one.fitted or errors.raise "impute: the model has no maximum on these data; use fewer terms"
    one.start = start
  end
  for _, gaps in ipairs(self.gaps) do
    self:redraw(gaps, weight)
  end
end

return chain
