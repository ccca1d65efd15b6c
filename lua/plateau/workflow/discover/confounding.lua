-- Signs that the findings come from a batch: what the genes' leading components track.

local column = require "plateau.data.column"
local core = require "plateau.core"
local evidence = require "plateau.workflow.scan.evidence"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local summary = require "plateau.data.verbs.summary"
local value = require "plateau.data.outcome.value"
local warnings = require "plateau.base.warnings"

---@class plateau.Confounding
---@field components plateau.Frame each one's share of the variance, and its p-values for outcome and follow-up
---@field level number below which a p-value draws a warning
---@field suspected boolean whether a warning was given

local confounding = {}

local COMPONENTS = 5
local SIGNIFICANT = 0.01 / COMPONENTS
local MANY_GENES, MUCH_EXPLAINED = 0.3, 0.3
local MOST_VARIABLES, MOST_LEVELS, FEWEST_A_LEVEL = 200, 50, 5

---The Cox score test with censoring as the event.
---@param cohort plateau.ScanCohort
---@param scored plateau.ScoredGenes
---@return plateau.Vector p
local function follow_up_test(cohort, scored)
  local seen = cohort.outcome
  local censored = core.vector(list.map(seen.cause or seen.event, function(happened)
    return happened == 0 and 1 or 0
  end))
  local reversed = value.new { time = seen.time, event = censored, entry = seen.entry, weight = seen.weight }
  local any_censored = core.moments({ censored }, seen.n)[1] > 0
  local residual = any_censored and cohort:residuals_of({ outcome = reversed, forced = cohort.forced }).hazard
    or censored
  return core.two_sided(core.scan(scored, { { residual = residual } }, cohort.settings)[1].z)
end

---The data's other variables that could be batches: the rows of each of their few values.
---@param d plateau.Frame
---@param cohort plateau.ScanCohort
---@return { name: string, groups: integer[][] }[]
local function groupings(d, cohort)
  local declared = outcome.names(d.outcome)
  local others, found = list.without(d.order, list.concat(cohort.names, cohort.forced_names, declared)), {}
  for _, name in ipairs(list.first(others, MOST_VARIABLES)) do
    local source, rows = d.columns[name], cohort.rows
    local levels = #column.distinct(source, rows)
    if levels > 1 and levels <= math.min(MOST_LEVELS, cohort.n / FEWEST_A_LEVEL) then
      found[#found + 1] = { name = name, groups = select(2, summary.groups(source, rows)) }
    end
  end
  return found
end

---The grouping that explains most of a component, by the adjusted R-squared.
---@param component plateau.Vector with mean 0 and variance 1
---@param all { name: string, groups: integer[][] }[]
---@param place table<integer, integer> of each row of the frame in the component
---@return string name
---@return number share
local function best_explanation(component, all, place)
  local best, most, n = "", 0, #component
  for _, grouping in ipairs(all) do
    local between = 0
    for _, rows in ipairs(grouping.groups) do
      local sum = 0
      for _, row in ipairs(rows) do
        sum = sum + component[place[row]]
      end
      between = between + sum ^ 2 / #rows
    end
    local share = 1 - (1 - between / n) * (n - 1) / (n - #grouping.groups)
    if share > most then
      best, most = grouping.name, share
    end
  end
  return best, most
end

---@param components table[]
---@param scan plateau.Scan
---@return plateau.Warning[]
local function suspicions(components, scan)
  local found, by_follow_up, by_outcome = {}, nil, nil
  for _, c in ipairs(components) do
    local follows, predicts = c.p_follow_up < SIGNIFICANT, c.p_outcome < SIGNIFICANT
    by_follow_up = follows and (not by_follow_up or c.p_follow_up < by_follow_up.p_follow_up) and c or by_follow_up
    by_outcome = by_outcome or predicts and c
    if (follows or predicts) and c.explained >= MUCH_EXPLAINED then
      local data = { variable = c.variable, percent = 100 * c.explained, component = c.component }
      data.tracks = predicts and "outcome" or "length of follow-up"
      found[#found + 1] = warnings.new("discovery.explained", data)
    end
  end
  if by_outcome and scan.associated_share >= MANY_GENES then
    local data = { percent = 100 * scan.associated_share, component = by_outcome.component }
    table.insert(found, 1, warnings.new("discovery.most_genes", data))
  end
  if by_follow_up then
    local c = by_follow_up
    local data = { component = c.component, percent = 100 * c.share, p = c.p_follow_up }
    data.consequence = warnings.new(c.p_outcome < 0.05 and "discovery.and_outcome" or "discovery.not_outcome")
    table.insert(found, 1, warnings.new("discovery.tracks_follow_up", data))
  end
  return found
end

---@param d plateau.Frame
---@param cohort plateau.ScanCohort
---@param scan plateau.Scan
---@return plateau.Confounding
---@return plateau.Warning[]
function confounding.check(d, cohort, scan)
  local count = math.min(COMPONENTS, scan.tested, cohort.n - #cohort.basis - 1)
  local columns, shares = core.leading_components(cohort.genes, count)
  local scored <close> = cohort:score(columns)
  local p, follow_up = evidence.of_genes(cohort, scored).p.any, follow_up_test(cohort, scored)
  local others, place = groupings(d, cohort), list.positions(cohort.rows)
  local components = list.map(columns, function(component, k)
    local record = { component = k, share = shares[k], p_outcome = p[k], p_follow_up = follow_up[k] }
    record.variable, record.explained = best_explanation(component, others, place)
    return record
  end)
  local names = { "component", "share", "p_outcome", "p_follow_up", "variable", "explained" }
  local found = suspicions(components, scan)
  return { components = frame.from_records(names, components), level = SIGNIFICANT, suspected = #found > 0 }, found
end

return confounding
