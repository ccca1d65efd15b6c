-- How much the groups of `km` differ: in restricted mean survival, and in hazard.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local contrasts = {}

---@param estimate number
---@param se number
---@param level number
---@param degrees? number of freedom of a sandwich
---@return table
local function with_limits(estimate, se, level, degrees)
  local margin = se * covariance.critical_value(level, degrees)
  return { estimate = estimate, se = se, lower = estimate - margin, upper = estimate + margin }
end

---How far every curve is known. One that has reached zero is known for ever.
---@param groups plateau.KmGroup[]
---@return number known
---@return number longest
local function followed_until(groups)
  local known, longest = math.huge, 0
  for _, group in ipairs(groups) do
    local last = group.curve.time[#group.curve.time]
    known, longest = group.curve.plateau > 0 and math.min(known, last) or known, math.max(longest, last)
  end
  return known, longest
end

---A row for each group, and then one for each difference from the first.
---@param sample plateau.KmSample
---@param groups plateau.KmGroup[]
---@param settings { rmst: number|boolean, level: number }
---@return { horizon: number, table: plateau.Frame }
function contrasts.restricted_means(sample, groups, settings)
  local known, longest = followed_until(groups)
  local horizon = tonumber(settings.rmst) or math.min(known, longest)
  if horizon > known then
    local message = "km: the restricted mean to %s is unknown, since a group is followed only to %s; choose less"
    errors.raise(message, text.number(horizon), text.number(known))
  end
  local records = list.map(sample.parts, function(seen, g)
    local mean, se = core.restricted_mean(seen, horizon)
    local record = with_limits(mean, se, settings.level)
    record.name = groups[g].label
    return record
  end)
  for g = 2, #groups do
    local own, base = records[g], records[1]
    local record = with_limits(own.estimate - base.estimate, math.sqrt(own.se ^ 2 + base.se ^ 2), settings.level)
    record.name, record.p = own.name .. " - " .. base.name, 2 * core.normal_cdf(-math.abs(record.estimate / record.se))
    records[#records + 1] = record
  end
  return { horizon = horizon, table = frame.from_records({ "name", "estimate", "se", "lower", "upper", "p" }, records) }
end

---Cox's estimate for the second of two groups against the first, within any strata; nil if it is not finite.
---@param sample plateau.KmSample
---@param level number
---@return { value: number, lower: number, upper: number }?
function contrasts.hazard_ratio(sample, level)
  local seen, columns = sample.all, { sample.group }
  local fit = #sample.labels == 2 and core.cox(seen, columns, { robust = sample.is_sampled })
  if not fit or not fit.converged or fit.flat[1] or fit.omitted[1] then
    return nil
  end
  local _, sds = core.moments(columns, seen.n)
  local se = math.sqrt((fit.robust or fit.covariance)[1][1]) / sds[1]
  local found = with_limits(fit.estimate[1] / sds[1], se, level, fit.degrees and fit.degrees[1])
  return { value = math.exp(found.estimate), lower = math.exp(found.lower), upper = math.exp(found.upper) }
end

return contrasts
