-- What models, penalties and tuning criteria are called in print.

local families = require "plateau.model.families"

local names = {}

local SPELLINGS = {
  mcp = "MCP",
  scad = "SCAD",
  loglik = "held-out log-likelihood",
  cure_c = "held-out cure-weighted C",
  harrell_c = "held-out Harrell's C",
  aic = "AIC",
  aicc = "corrected AIC",
  bic = "BIC",
  ebic = "extended BIC",
}

---@param option string a value of `model`, `penalty` or `criterion`
---@return string name as it stands within a sentence
function names.of(option)
  local family = families.of { model = option }
  return family and family.title or SPELLINGS[option] or option
end

---@param option string
---@return string name as it starts a line
function names.capitalized(option)
  return (names.of(option):gsub("^%l", string.upper))
end

return names
