-- The cells and sentences that the reports of margins, contrasts, tests and subgroups share.

local estimates = require "plateau.report.wording.estimates"
local text = require "plateau.base.text"

local effects = {}

effects.PARTS = { incidence = "Incidence", latency = "Latency", both = "Both parts" }
effects.RATIOS = {
  odds = "Odds ratio",
  causes = "Hazard ratio",
  hazard = "Hazard ratio",
  overall = "Hazard ratio",
  subhazard = "Subhazard ratio",
  time = "Time ratio",
}

local MEANINGS = {
  odds = "An odds ratio is of not being cured: below 1 is better.",
  causes = "Incidence's hazard ratio is of all patients: below 1 means more cures.",
  hazard = "Latency's hazard ratio is of the event's timing: below 1 means later events.",
  overall = "A hazard ratio below 1 is better.",
  subhazard = "A subhazard ratio below 1 means a lower cumulative incidence.",
  time = "A time ratio above 1 means later events.",
}

---@param title string
---@param level number
---@return string
function effects.heading(title, level)
  return ("%s (%g%% CI)"):format(title, level)
end

---@param row plateau.QuantitySummary
---@param decimals? integer
---@return string
function effects.estimate(row, decimals)
  return row.estimate and text.interval(row.estimate, row.lower, row.upper, decimals) or "(" .. row.status .. ")"
end

---@param row { ratio: number?, ratio_lower: number?, ratio_upper: number?, status: string }
---@return string
function effects.ratio(row)
  if not row.ratio then
    return row.status == "estimated" and "." or "(" .. row.status .. ")"
  end
  return row.ratio_upper > 1e4 and row.ratio_lower < 1 and "(unstable)"
    or text.interval(row.ratio, row.ratio_lower, row.ratio_upper, row.ratio_upper - row.ratio_lower > 0.1 and 2 or nil)
end

---@param test plateau.Wald
---@return string
function effects.test(test)
  if not test.p then
    return "nothing to test in this model"
  end
  local statistic = test.f
      and ("F(%d, %s) = %.2f"):format(test.df, text.number(math.min(test.df_residual, 1e9)), test.f)
    or ("chi2(%d) = %.2f"):format(test.df, test.chi2)
  return statistic .. ", " .. estimates.p(test.p)
end

---What the parts' ratios are of.
---@param parts plateau.Part[]
---@param kinds table<plateau.Part, string>
---@return string
function effects.meaning(parts, kinds)
  local said = {}
  for k, part in ipairs(parts) do
    said[k] = MEANINGS[kinds[part]]
  end
  return table.concat(said, " ")
end

return effects
