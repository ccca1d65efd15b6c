-- Effect sizes: each gene or score is added in turn to the model of the forced-in variables.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

---On the log scale, for one standard deviation of the normal scores, or for the higher of a gene's two values.
---The kinds are `hazard`, in a Cox model, and `incidence` and `latency`, in a cure model with the gene in both parts.
---@alias plateau.GeneEffects table<string, { estimate: table<integer, number>, variance: table<integer, number> }>

local effects = {}

---Each ratio's column, in the order of the tables.
effects.RATIOS = { hazard = "hr", incidence = "or_incidence", latency = "hr_latency" }
effects.KINDS = { "hazard", "incidence", "latency" }

local AT_ONCE = 500

-- A cure model takes a hundred times as long as a test. So many of the leading findings get one, and more in a part.
local LEADING, LEADING_IN_A_PART = 100, 1000

---@param found plateau.GeneEffects
---@param kind string
---@param gene integer
---@param estimate number
---@param variance number
local function record(found, kind, gene, estimate, variance)
  if variance > 0 and not covariance.unstable(estimate, variance) then
    found[kind].estimate[gene], found[kind].variance[gene] = estimate, variance
  end
end

---@param found plateau.GeneEffects
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes
---@param chosen integer[]
---@param z plateau.Vector
local function add_cox_models(found, cohort, genes, chosen, z)
  local spells = cohort.spells
  local estimate, variance = core.gene_effects(genes, chosen, spells.outcome, {
    forced = spells.forced,
    start = cohort.start,
    z = z,
    patient = spells.patients and vector.integers(spells.patients.of),
    robust = cohort.outcome.weight ~= nil or cohort.design.recurrent,
    threads = cohort.settings.threads,
  })
  for k, gene in ipairs(chosen) do
    record(found, "hazard", gene, estimate[k], variance[k])
  end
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

---@param found plateau.GeneEffects
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes
---@param chosen integer[]
---@param cure string
local function add_weibull_models(found, cohort, genes, chosen, cure)
  for first = 1, #chosen, AT_ONCE do
    local some, jobs, places = { table.unpack(chosen, first, math.min(first + AT_ONCE - 1, #chosen)) }, {}, {}
    local alone = list.map(some, function(gene)
      return { members = { gene } }
    end)
    for k, column in ipairs(core.set_scores(genes, alone, cohort.settings)) do
      jobs[k], places = weibull_job(cohort, list.concat(cohort.forced, { column }), cure)
    end
    for k, fit in ipairs(core.maximize(jobs, cohort.settings.threads)) do
      for kind, at in pairs(fit.stop == "maximum" and places or {}) do
        local variance = (fit.robust or fit.covariance)[(at - 1) * #fit.estimate + at]
        record(found, kind, some[k], fit.estimate[at], fit.status[at] == "estimated" and variance or 0)
      end
    end
  end
end

---Cox's likelihood cannot take hidden times or causes. A promotion-time model has proportional hazards too.
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes
---@param z plateau.Vector
---@param chosen integer[]
---@param in_a_part table<integer, any>
---@return plateau.GeneEffects for a standard deviation
local function of_genes(cohort, genes, z, chosen, in_a_part)
  local found = {}
  for _, kind in ipairs(effects.KINDS) do
    found[kind] = { estimate = {}, variance = {} }
  end
  if cohort.has_plateau == nil then
    add_cox_models(found, cohort, genes, chosen, z)
  else
    add_weibull_models(found, cohort, genes, chosen, cohort.has_plateau and "promotion" or "none")
  end
  local by_part = list.filter(cohort.parts.supported and chosen or {}, function(gene, rank)
    return rank <= (in_a_part[gene] and LEADING_IN_A_PART or LEADING)
  end)
  add_weibull_models(found, cohort, genes, by_part, "mixture")
  return found
end

---@param by_row table<integer, number>
---@param rows integer
---@return plateau.Vector with the other rows missing
local function filled(by_row, rows)
  local values = {}
  for row = 1, rows do
    values[row] = by_row[row] or (0 / 0)
  end
  return core.vector(values)
end

---Adds each ratio with its interval and the standard error of its logarithm. Estimates that were chosen for being large
---overshoot, so the intervals are widened until 95% of those of the findings cover (Benjamini and Yekutieli 2005).
---@param columns { names: string[], values: any[] }
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes one for each row
---@param z plateau.Vector of their Cox scores
---@param chosen integer[] the findings, the leading ones first
---@param in_a_part table<integer, any>
function effects.add_findings(columns, cohort, genes, z, chosen, in_a_part)
  local found, steps, rows = of_genes(cohort, genes, z, chosen, in_a_part), core.gene_steps(genes), #z
  local critical = covariance.critical_value(100 - 5 * math.max(#chosen, 1) / rows)
  for _, kind in ipairs(effects.KINDS) do
    local name = effects.RATIOS[kind]
    local estimate = { "multiply", steps, filled(found[kind].estimate, rows) }
    local se = vector.of({ "multiply", steps, { "sqrt", filled(found[kind].variance, rows) } }, rows)
    list.append(columns.names, { name, name .. "_lower", name .. "_upper", name .. "_se" })
    for _, side in ipairs { 0, -critical, critical } do
      table.insert(columns.values, vector.of({ "exp", { "add", estimate, { "multiply", side, se } } }, rows))
    end
    table.insert(columns.values, se)
  end
end

return effects
