-- The words of a selection's warnings; see base/warnings.lua.

local ADVICE = {
  margin = 'The genes are skewed or long-tailed, which `knockoffs = "copula"` matches.',
  correlation = "They lack part of the correlation, which favours the neighbours of true genes; try `groups = 0.6`.",
  tails = 'Some samples are extreme in many candidates; look for bad ones, or try `knockoffs = "deep"`.',
}

return {
  inexact = function(warning)
    local words = "The knockoffs are not exact; `plateau.calibrate` measures the FDR they give."
    for _, feature in ipairs(warning.lacking) do
      words = words .. " " .. ADVICE[feature]
    end
    return words
  end,
}
