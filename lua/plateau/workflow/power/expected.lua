-- What a planned trial is expected to see, and from that the large-sample law of its test. Nothing assumes that the
-- effect is small or that the arms' hazards are proportional, which with cure they are not.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local outcome_value = require "plateau.data.outcome.value"

---By cell of time, as shares of the whole trial.
---@class plateau.ExpectedArm
---@field share number
---@field at_risk number[]
---@field events number[]
---@field censored number[]

---@class plateau.ExpectedTrial
---@field time number[] the middle of each cell
---@field arms plateau.ExpectedArm[] control, and treatment
---@field events number a patient
---@field uncured number

---With n patients, a statistic is normal with the mean drift * sqrt(n).
---@class plateau.StatisticLaw
---@field drift number
---@field sd number

local expected = {}

local CELLS = 300

---The edges of the cells. They are fine where the susceptible fail, and one is where censoring sets in.
---@param settings table
---@return number[]
local function edges_of(settings)
  local longest, edges = settings.aperiod + settings.fperiod, { [0.0] = true, [settings.fperiod + 0.0] = true }
  for k = 1, CELLS do
    local quantile = settings.median * (-math.log(1 - (k / (CELLS + 1)) ^ 2, 2)) ^ (1 / settings.shape)
    edges[math.min(quantile, longest)], edges[longest * k / CELLS] = true, true
  end
  return list.keys(edges)
end

---@param settings table see `power.options`
---@return plateau.ExpectedTrial
function expected.trial(settings)
  local edges, trial = edges_of(settings), { time = {}, arms = {}, events = 0 }
  local longest = edges[#edges]
  local function followed(time)
    local recruited = settings.aperiod > 0 and math.min(1, (longest - time) / settings.aperiod) or 1
    return time < longest and recruited * (1 - settings.loss) ^ time or 0
  end
  local function uncured(time, ratio)
    return 0.5 ^ (ratio * (time / settings.median) ^ settings.shape)
  end
  for g, ratio in ipairs { 1, settings.hratio } do
    local cured, share =
      settings.cured[g] or settings.cured[1], (g == 1 and 1 or settings.nratio) / (1 + settings.nratio)
    local arm = { share = share, at_risk = {}, events = {}, censored = {} }
    for k = 1, #edges - 1 do
      local from, to = edges[k], edges[k + 1]
      local middle = (from + to) / 2
      local surviving = share * (cured + (1 - cured) * uncured(middle, ratio))
      trial.time[k], arm.at_risk[k] = middle, surviving * followed(middle)
      arm.events[k] = share * (1 - cured) * (uncured(from, ratio) - uncured(to, ratio)) * followed(middle)
      arm.censored[k] = surviving * (followed(from) - followed(to))
      trial.events = trial.events + arm.events[k]
    end
    trial.arms[g] = arm
  end
  trial.uncured = uncured(longest, 1)
  return trial
end

---The statistic is U / sqrt(V), both sums over the cells. Its spread comes from each patient's influence on the two.
---@param trial plateau.ExpectedTrial
---@return plateau.StatisticLaw
function expected.logrank(trial)
  local control, treated, score, variance, shares, hazards = trial.arms[1], trial.arms[2], 0, 0, {}, {}
  for k in ipairs(trial.time) do
    local at_risk, events =
      math.max(control.at_risk[k] + treated.at_risk[k], 1e-300), control.events[k] + treated.events[k]
    shares[k], hazards[k] = treated.at_risk[k] / at_risk, math.min(events / at_risk, 1)
    score, variance = score + treated.events[k] - shares[k] * events, variance + shares[k] * (1 - shares[k]) * events
  end
  local through_variance, spread = score / variance / 2, 0
  for g, arm in ipairs(trial.arms) do
    local while_at_risk, sum, squares = 0, 0, 0
    for k, share in ipairs(shares) do
      local apart = g - 1 - share
      local step = -apart * hazards[k] * (1 + through_variance * (1 - 2 * share))
      local censored = while_at_risk + step / 2
      local failed = censored + apart - through_variance * share * (1 - share)
      sum = sum + arm.censored[k] * censored + arm.events[k] * failed
      squares = squares + arm.censored[k] * censored ^ 2 + arm.events[k] * failed ^ 2
      while_at_risk = while_at_risk + step
    end
    spread = spread + squares - sum ^ 2 / arm.share
  end
  return { drift = score / math.sqrt(variance), sd = math.sqrt(spread / variance) }
end

---The z of the arm in the incidence, from a Weibull cure model fitted to the expected data with the arm in both parts.
---@param trial plateau.ExpectedTrial
---@return plateau.StatisticLaw
function expected.cure_test(trial)
  local patients, rows = 1e6, {}
  for g, arm in ipairs(trial.arms) do
    for k, time in ipairs(trial.time) do
      rows[#rows + 1] = { arm = g, time = time, event = 1, weight = patients * arm.events[k] }
      rows[#rows + 1] = { arm = g, time = time, event = 0, weight = patients * arm.censored[k] }
    end
  end
  local columns = {}
  for _, name in ipairs { "arm", "time", "event", "weight" } do
    columns[name] = core.vector(list.pluck(rows, name))
  end
  local by_arm = { forced = { columns.arm } }
  local problem = { outcome = outcome_value.new(columns), incidence = by_arm, latency = by_arm }
  local found = mle.maximize(problem, { model = "weibull", cure = true, threads = 1 })
  if found.stop ~= "maximum" or found.status[2] ~= "estimated" then
    errors.raise "power: so short a follow-up cannot tell cure from a late event; lengthen it, or use logrank"
  end
  return { drift = found.estimate[2] / math.sqrt(patients * found.covariance[#found.estimate + 2]), sd = 1 }
end

return expected
