-- Profile intervals under Firth's penalty. A separated term's likelihood is too lopsided for Wald's.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"

local MOST_STEPS, TOLERANCE = 60, 1e-7

---Where an increasing function that is 0 at 0 reaches a height: by secants, kept inside a bracket.
---@param height_at fun(distance: number): number
---@param wanted number
---@param guess number
---@return number
local function distance_to(height_at, wanted, guess)
  local low, high, before, height_before = 0, math.huge, 0, 0
  for _ = 1, MOST_STEPS do
    local height = height_at(guess)
    if math.abs(height - wanted) < TOLERANCE then
      return guess
    end
    low, high = height < wanted and guess or low, height < wanted and high or guess
    local secant = guess + (wanted - height) * (guess - before) / (height - height_before)
    before, height_before = guess, height
    guess = low < secant and secant < math.min(high, 4 * guess) and secant or math.min((low + high) / 2, 2 * guess)
  end
  return high
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param found plateau.CoxResult
---@param kept integer[] the columns that were not omitted
---@return { lower: number, upper: number, chi2: number }[]
return function(design, spec, found, kept)
  local z, columns, estimate = covariance.critical_value(), {}, {}
  for j, column in ipairs(kept) do
    columns[j], estimate[j] = design.problem.latency.forced[column], found.estimate[column]
  end
  return list.map(kept, function(column, j)
    local function chi2_at(value)
      local start = list.concat(estimate)
      start[j] = value
      local job = { rule = spec.ties, firth = true, held = j, start = core.vector(start) }
      local there = core.cox(design.problem.outcome, columns, job)
      return there.converged and math.max(0, 2 * (found.loglik + found.penalty - there.loglik - there.penalty))
        or math.huge
    end
    local function limit(side)
      local function height_at(distance)
        return math.sqrt(chi2_at(estimate[j] + side * distance))
      end
      return estimate[j] + side * distance_to(height_at, z, z * math.sqrt(found.covariance[column][column]))
    end
    return { lower = limit(-1), upper = limit(1), chi2 = chi2_at(0) }
  end)
end
