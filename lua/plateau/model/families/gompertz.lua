-- Hazard rate * exp(gamma * t + risk).

local warnings = require "plateau.base.warnings"

return {
  title = "Gompertz",
  pieces = { law = "extreme", baseline = "gompertz" },
  doubt = function(fit)
    return fit.cure and fit.baseline.gamma < 0 and warnings.new "fit.second_plateau" or nil
  end,
}
