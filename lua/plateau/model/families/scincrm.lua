-- SCinCRM (Shi, Ma and Huang 2020): the Cox cure model with MCP, and a penalty on signs that differ between the parts.

local list = require "plateau.base.list"

return {
  title = "SCinCRM",
  preset = "cox",
  same_candidates = true,
  only_penalty = "mcp",
  sign_penalties = { 0, 0.001, 0.01, 0.05, 0.1 },
  events_per_candidate = 4,
  -- Its authors double the likelihood, so their gamma of 4 is this one.
  defaults = { penalty = "mcp", gamma = 8, lambda_ratio = 0.01, separate_lambdas = true },
  validation = { holdout = 1 / 3 },
  -- exp(2 * lambda) is equally spaced.
  lambda_axis = function(largest, spec)
    local drop = 1 - math.exp(2 * largest * (spec.lambda_ratio - 1))
    return list.map(list.range(spec.lambdas), function(k)
      return largest + math.log(1 - drop * (k - 1) / (spec.lambdas - 1)) / 2
    end)
  end,
}
