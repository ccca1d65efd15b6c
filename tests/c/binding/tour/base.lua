local core = require "plateau.core"

core.progress "Touring"
core.uniform(3, 1)
core.normal(3, 1)
core.normal_cdf(core.normal_quantile(0.3))
core.share_out(1, 1, function() end, function() end)
