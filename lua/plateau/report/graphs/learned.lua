-- The pictures that only a blend or a model of trees has.

local list = require "plateau.base.list"

local learned = {}

---@param model plateau.Fit
---@return string[]
function learned.kinds(model)
  return { (model.details or {}).share_logliks and "tuning" or nil }
end

---@param model plateau.Fit
---@return plateau.Figure
function learned.draw(model)
  local details = model.details or {}
  local shares = list.map(details.share_logliks, function(_, k)
    return (k - 1) / (#details.share_logliks - 1)
  end)
  local panel = {
    x = { label = "Share of the sparse model", min = 0, max = 1 },
    y = { label = "Held-out log-likelihood" },
    series = { { style = "line", x = shares, y = details.share_logliks, group = 1 } },
    rules = { { x = details.sparse_share } },
  }
  return { panels = { panel } }
end

return learned
