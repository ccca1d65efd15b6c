-- What the pictures need from the patients, taken while the genes' scores are at hand.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local km = require "plateau.model.km"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcomes = require "plateau.data.outcome"
local population = require "plateau.model.population"
local vector = require "plateau.data.vector"

---Patients are in the order: events from early to late, then the censored from short follow-up to long.
---@class plateau.HeatMap
---@field genes string[] the harmful first
---@field rows number[][] each gene's mean normal score in each band of patients
---@field event_bands integer how many of the bands hold events

local sketches = {}

local MOST_GENES, MOST_BANDS, MOST_MODULES = 40, 60, 4
local THIRDS = { "Low", "Middle", "High" }

---Single patients' colours are mostly noise, and would put their values in the result.
---@param cohort plateau.ScanCohort
---@return integer[][] bands
---@return integer event_bands
local function bands_of(cohort)
  local outcome, bands, event_bands = cohort.outcome, {}, 0
  local by_time, width = core.sort_rows({ outcome.time }, cohort.n, list.range(cohort.n)), cohort.n / MOST_BANDS
  for _, happened in ipairs { 1, 0 } do
    local rows = list.filter(by_time, function(i)
      return outcome.event[i] == happened
    end)
    local count = math.ceil(#rows / math.max(width, 3))
    for k = 1, count do
      bands[#bands + 1] = table.move(rows, (k - 1) * #rows // count + 1, k * #rows // count, 1, {})
    end
    event_bands = happened == 1 and count or event_bands
  end
  return bands, event_bands
end

---@param cohort plateau.ScanCohort
---@param found plateau.Evidence
---@param chosen integer[] the findings
---@return plateau.HeatMap?
function sketches.heat_map(cohort, found, chosen)
  if #chosen < 2 then
    return nil
  end
  local harm = core.combine({ found.z.any }, #cohort.names, core.vector { -1 })
  local shown = core.sort_rows({ harm }, #harm, list.first(chosen, MOST_GENES))
  local genes, sets = {}, {}
  for k, j in ipairs(shown) do
    genes[k], sets[k] = cohort.names[j], { members = { j } }
  end
  local scores, bands, event_bands = core.set_scores(cohort.genes, sets, cohort.settings), bands_of(cohort)
  local means = list.map(bands, function(rows)
    return core.summarize(scores, cohort.n, rows).mean
  end)
  local rows = list.map(shown, function(_, k)
    return list.pluck(means, k)
  end)
  return { genes = genes, rows = rows, event_bands = event_bands }
end

---Survival by the thirds of the leading modules' scores; none for an outcome that has no curve without a model.
---@param d plateau.Frame
---@param cohort plateau.ScanCohort
---@param modules plateau.ModuleFindings
---@param scores table<string, plateau.Vector>
---@return { name: string, km: plateau.Km }[]
function sketches.module_curves(d, cohort, modules, scores)
  local found = list.unique(list.concat(modules.any, modules.incidence, modules.latency))
  local names = found[1] and list.first(found, MOST_MODULES) or list.first(modules.table:column "name", 1)
  local declared, table_of = options.merge(d.outcome), population.is_known(d) and d.population or {}
  -- Net survival needs the whole life table. Without one, the curves are of observed survival.
  declared.background = population.is_known(d) and declared.background or nil
  local needed = list.concat(outcomes.names(declared), { table_of.age }, { table_of.sex }, { table_of.year })
  local outcome_alone = d:derive({ order = list.unique(needed), outcome = declared }):take(cohort.design.rows)
  return list.map(names, function(name)
    local cuts = core.column_quantiles({ scores[name] }, cohort.n, nil, core.vector { 1 / 3, 2 / 3 })[1]
    local third = list.map(scores[name], function(score)
      return score > cuts[2] and 3 or score > cuts[1] and 2 or 1
    end)
    local own = cohort.spells.patients and vector.at(core.vector(third), cohort.spells.patients.of)
      or core.vector(third)
    local labelled = { type = "number", values = own, value_labels = THIRDS, label = "Score" }
    local drawn, curves = errors.attempt(km.run, outcome_alone:with({ " third" }, { labelled }), { by = " third" })
    return drawn and { name = name, km = curves } or nil
  end)
end

return sketches
