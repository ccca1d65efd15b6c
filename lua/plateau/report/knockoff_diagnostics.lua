-- How far knockoffs are from their candidates, and the swap test.

local list = require "plateau.base.list"
local text = require "plateau.base.text"

local FEATURES = {
  {
    name = "margin",
    label = "is further from normal",
    advice = "Skew and long tails are usual in real genes, and copula knockoffs match them.",
  },
  {
    name = "correlation",
    label = "correlates more with the others",
    advice = "These lack part of the correlation, which favours the neighbours of true genes; try groups.",
  },
  {
    name = "tails",
    label = "is more often extreme with the others",
    advice = "Some samples are extreme in many candidates; look for bad ones, or try deep knockoffs.",
  },
}

-- Hundreds of pairs also detect small flaws, so a share must be far from a half as well as significant.
local SIGNIFICANT, FAR = 0.01, 0.1

---@param diagnostics plateau.KnockoffDiagnostics
---@return string
local function verdict(diagnostics)
  local off, advice = false, ""
  for _, feature in ipairs(FEATURES) do
    local test = diagnostics.swap[feature.name]
    local excess = test.compared > 0 and test.p < SIGNIFICANT and test.higher / test.compared - 0.5 or 0
    off = off or math.abs(excess) > FAR
    advice = excess > FAR and advice .. " " .. feature.advice or advice
  end
  return off and "The knockoffs are not exact; calibrate measures the FDR they give." .. advice
    or "No share is clearly far from 50%."
end

---@param diagnostics plateau.KnockoffDiagnostics
---@return string
return function(diagnostics)
  local rows = list.map(FEATURES, function(feature)
    local test = diagnostics.swap[feature.name]
    if test.compared == 0 then
      return { feature.label, "all tied", ".", "." }
    end
    local share = text.fixed(100 * test.higher / test.compared, 0) .. "%"
    return { feature.label, text.number(test.compared), share, text.p_value(test.p) }
  end)
  local median = text.fixed(diagnostics.median_correlation, 2)
  return table.concat({
    text.wrap(("Median correlation of a candidate with its knockoff: %s (lower gives more power)."):format(median)),
    text.wrap "Swap test: with exact knockoffs each share is about 50%.",
    text.table({ "The real one of a pair...", "Pairs", "Share", "p" }, rows),
    text.wrap(verdict(diagnostics)),
  }, "\n")
end
