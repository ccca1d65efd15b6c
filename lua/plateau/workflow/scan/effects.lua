-- Effect sizes: each gene or score is added in turn to the model of the forced-in variables.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

---On the log scale, for one standard deviation of the normal scores, or for the higher of a gene's two values.
---@alias plateau.GeneEffect { estimate: number, se: number }

---@class plateau.Effects
---@field hazard? plateau.GeneEffect in a Cox model
---@field incidence? plateau.GeneEffect in a cure model with the gene in both parts; also `latency`
---@field latency? plateau.GeneEffect

local effects = {}

---Each ratio's column, in the order of the tables.
effects.RATIOS = { hazard = "hr", incidence = "or_incidence", latency = "hr_latency" }
effects.KINDS = { "hazard", "incidence", "latency" }

local AT_ONCE = 500

-- A cure model takes a hundred times as long as a test. So many of the leading findings get one, and more in a part.
local LEADING, LEADING_IN_A_PART = 100, 1000

---How many standard deviations of each column its effect is for.
---@param columns plateau.Vector[]
---@param n integer
---@return number[]
local function steps_of(columns, n)
  local all = core.summarize(columns, n, list.range(n))
  return list.map(all.sd, function(sd, j)
    -- Only a variable with two values has the largest variance that its mean and range allow.
    local largest = (all.max[j] - all.mean[j]) * (all.mean[j] - all.min[j])
    return sd ^ 2 * (n - 1) / n > largest * (1 - 1e-9) and (all.max[j] - all.min[j]) / sd or 1
  end)
end

---@param estimate number
---@param variance number
---@param step number
---@return plateau.GeneEffect?
local function effect_of(estimate, variance, step)
  return variance > 0
      and not covariance.unstable(estimate, variance)
      and { estimate = step * estimate, se = step * math.sqrt(variance) }
    or nil
end

---@param cohort plateau.ScanCohort
---@param columns plateau.Vector[] the forced-in ones, and last the gene
---@param step number
---@return plateau.GeneEffect? effect none if it is infinite, as when no carrier has an event
local function in_cox_model(cohort, columns, step)
  local last, spells = #columns, cohort.spells
  if spells.patients then
    local by_row = vector.at(columns[last], spells.patients.of)
    local of_patients, of_rows =
      select(2, core.moments({ columns[last] }, cohort.n)), select(2, core.moments({ by_row }, #by_row))
    columns, step = list.concat(spells.forced, { by_row }), step * of_patients[1] / of_rows[1]
  end
  local robust = cohort.outcome.weight ~= nil or cohort.design.recurrent
  local fit = core.cox(spells.outcome, columns, { start = cohort.start, robust = robust })
  local unbounded = list.filter(fit.flat, function(direction)
    return math.abs(direction[last]) > 1e-3
  end)
  return fit.converged
      and #unbounded == 0
      and effect_of(fit.estimate[last], (fit.robust or fit.covariance)[last][last], step)
    or nil
end

---A Weibull model with the gene, and where each kind of effect stands among its parameters.
---@param cohort plateau.ScanCohort
---@param columns plateau.Vector[] the forced-in ones, and last the gene
---@param cure string
---@return plateau.MaximumJob
---@return table<string, integer>
local function weibull_job(cohort, columns, cure)
  local part, size = { forced = columns }, #columns
  local job = {
    problem = { outcome = cohort.for_laws, incidence = cure ~= "none" and part or nil },
    model = { law = "extreme", baseline = "loglinear", cure = cure },
    robust = cohort.outcome.weight ~= nil,
  }
  job.problem.latency = cure ~= "promotion" and part or nil
  return job,
    cure == "mixture" and { incidence = 1 + size, latency = 1 + 2 * size } or {
      hazard = cure == "none" and size or 1 + size,
    }
end

---Cox's likelihood cannot take hidden times or causes. A promotion-time model has proportional hazards too.
---@param cohort plateau.ScanCohort
---@param columns plateau.Vector[]
---@param by_part boolean[] whether each gets a cure model
---@return plateau.Effects[]
local function of_columns(cohort, columns, by_part)
  local hides = cohort.has_plateau ~= nil
  local steps, jobs, places, owners, found = steps_of(columns, cohort.n), {}, {}, {}, {}
  for j, column in ipairs(columns) do
    local all = list.concat(cohort.forced, { column })
    found[j] = { hazard = not hides and in_cox_model(cohort, all, steps[j]) or nil }
    local cures = { hides and (cohort.has_plateau and "promotion" or "none") or nil }
    cures[#cures + 1] = by_part[j] and "mixture" or nil
    for _, cure in ipairs(cures) do
      local k = #jobs + 1
      owners[k], jobs[k], places[k] = j, weibull_job(cohort, all, cure)
    end
  end
  for k, fit in ipairs(core.maximize(jobs, cohort.settings.threads)) do
    for kind, at in pairs(fit.stop == "maximum" and places[k] or {}) do
      local variance = (fit.robust or fit.covariance)[(at - 1) * #fit.estimate + at]
      found[owners[k]][kind] = fit.status[at] == "estimated" and effect_of(fit.estimate[at], variance, steps[owners[k]])
        or nil
    end
  end
  return found
end

---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes
---@param chosen integer[]
---@param in_a_part table<integer, any>
---@return table<integer, plateau.Effects>
local function of_genes(cohort, genes, chosen, in_a_part)
  local found = {}
  for first = 1, #chosen, AT_ONCE do
    local some, by_part = {}, {}
    for k, j in ipairs { table.unpack(chosen, first, math.min(first + AT_ONCE - 1, #chosen)) } do
      some[k], by_part[k] =
        { members = { j } }, cohort.parts.supported and first + k - 1 <= (in_a_part[j] and LEADING_IN_A_PART or LEADING)
    end
    for k, own in ipairs(of_columns(cohort, core.set_scores(genes, some, cohort.settings), by_part)) do
      found[some[k].members[1]] = own
    end
  end
  return found
end

---Adds each ratio with its interval and the standard error of its logarithm. Estimates that were chosen for being large
---overshoot, so the intervals are widened until 95% of those of the findings cover (Benjamini and Yekutieli 2005).
---@param columns { names: string[], values: any[] }
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes one for each row
---@param chosen integer[] the findings, the leading ones first
---@param in_a_part table<integer, any>
function effects.add_findings(columns, cohort, genes, chosen, in_a_part)
  local found, rows = of_genes(cohort, genes, chosen, in_a_part), #columns.values[1]
  local reach = covariance.critical_value(100 - 5 * math.max(#chosen, 1) / rows)
  local function column(kind, transform)
    local values = {}
    for row = 1, rows do
      local effect = found[row] and found[row][kind]
      values[row] = effect and transform(effect) or 0 / 0
    end
    return core.vector(values)
  end
  for _, kind in ipairs(effects.KINDS) do
    local name = effects.RATIOS[kind]
    list.append(columns.names, { name, name .. "_lower", name .. "_upper", name .. "_se" })
    for _, side in ipairs { 0, -reach, reach } do
      columns.values[#columns.values + 1] = column(kind, function(effect)
        return math.exp(effect.estimate + side * effect.se)
      end)
    end
    columns.values[#columns.values + 1] = column(kind, function(effect)
      return effect.se
    end)
  end
end

return effects
