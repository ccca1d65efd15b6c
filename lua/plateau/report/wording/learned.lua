-- The wording of the models that learn a gene score, which the terminal and the HTML report share.

local list = require "plateau.base.list"

local learned = {}

-- In held-out log-likelihood. Noise gains more in about one cohort of twenty.
local SOME_GAIN = 2

local MOSTLY = 0.7

---What the genes add, in a sentence.
---@param fit plateau.Fit by blend, ridge, forest or boost
---@return string
function learned.found(fit)
  local details = fit.details or {}
  local share, gain = details.sparse_share, ("held-out log-likelihood %+.1f"):format(details.gain)
  if details.gain < SOME_GAIN then
    return ("The candidates add little or nothing to the prediction (%s)."):format(gain)
  elseif not share then
    return ("The candidates improve the prediction (%s)."):format(gain)
  end
  local kind = share > MOSTLY and "lies in a few genes"
    or share < 1 - MOSTLY and "is spread over many genes"
    or "is partly in a few genes and partly spread over many"
  return ("The signal %s (dense %.0f%%, sparse %.0f%%; %s)."):format(kind, 100 * (1 - share), 100 * share, gain)
end

local MOST_SHOWN = 15

---A part's most important genes, each with its share of what all the splits gained.
---@param fit plateau.Fit by forest or boost
---@param part plateau.Part
---@return { name: string, percent: number }[]
function learned.important(fit, part)
  local importance, total = (fit.details or {}).importance[part], 0
  local names = list.keys(importance)
  for _, name in ipairs(names) do
    total = total + importance[name]
  end
  return list.map(list.first(list.ranked(names, importance), MOST_SHOWN), function(name)
    return { name = name, percent = 100 * importance[name] / total }
  end)
end

local RIDGE = "a ridge model whose prior scales were averaged by their Laplace evidence"

---What follows "Patients' outcomes were predicted by", for a paper's Methods.
---@type table<string, string>
learned.METHODS = {
  ridge = RIDGE,
  blend = "the average of " .. RIDGE .. " and a spike-and-slab model, weighted by their held-out likelihood",
  forest = "a random forest, grown by XGBoost on the gradients of the model's likelihood",
  boost = "boosted trees, grown by XGBoost on the gradients of the model's likelihood",
}

return learned
