-- Repeats a planned selection on simulated outcomes, and counts its errors.

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local rules = require "plateau.workflow.select.rules"

local trials = {}

trials.COLUMNS = { "list", "fdr", "fdr_se", "power", "power_se", "selected", "empty" }

---@alias plateau.TrialScore table<plateau.ListName, { fdr: number, power: number?, selected: integer, empty: integer }>

---@param plan plateau.Plan
---@param cohort plateau.Frame from `simulate`, with the plan's rows
---@param seed integer
---@return table<plateau.ListName, plateau.Verdict>
function trials.run(plan, cohort, seed)
  local observed = outcome.of(cohort, "simulate")
  local seen = outcome.in_rows(observed, observed.rows)
  local design = options.merge(plan.design, { events = observed.events, recorded = seen })
  design.problem = options.merge(design.problem, { outcome = seen })
  design.order = core.sort_rows({ seen.event, seen.time }, seen.n, list.range(seen.n))
  return (rules.judge(options.merge(plan, { design = design }), seed))
end

---A gene in the wrong part is false. A group is true if it holds a signal, and finds all that it holds.
---@param plan plateau.Plan
---@param verdicts table<plateau.ListName, plateau.Verdict>
---@param truth plateau.Truth
---@param gene_of table<string, integer> the plan's number for each of the truth's names
---@param target number
---@return plateau.TrialScore
function trials.score(plan, verdicts, truth, gene_of, target)
  local score = {}
  for _, name in ipairs(rules.LISTS) do
    local signals = truth.signals[name] or list.unique(list.concat(truth.signals.incidence, truth.signals.latency))
    local verdict = rules.at(plan, verdicts[name], target)
    local fdr, is_true, found = verdict.fdr, {}, 0
    for _, signal in ipairs(signals) do
      local unit = verdict.unit_of[gene_of[signal]]
      is_true[unit], found = true, found + (fdr[unit] <= target and 1 or 0)
    end
    local selected, wrong = 0, 0
    for unit, level in ipairs(fdr) do
      if level <= target then
        selected, wrong = selected + 1, wrong + (is_true[unit] and 0 or 1)
      end
    end
    score[name] = {
      fdr = wrong / math.max(1, selected),
      power = signals[1] and found / #signals,
      selected = selected,
      empty = selected == 0 and 1 or 0,
    }
  end
  return score
end

---@param scores plateau.TrialScore[]
---@return table[] records one for each list, with the means and standard errors that `trials.COLUMNS` names
function trials.summarize(scores)
  return list.map(rules.LISTS, function(name)
    local record = { list = name }
    for field in pairs(scores[1][name]) do
      local values = list.map(scores, function(score)
        return score[name][field]
      end)
      local means, sds = core.moments({ core.vector(values) }, #scores)
      record[field], record[field .. "_se"] = means[1], sds[1] / math.sqrt(#scores)
    end
    return record
  end)
end

return trials
