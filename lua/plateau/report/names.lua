-- What models and penalties are called in print.

local names = {}

local SPELLINGS = {
  weibull = "Weibull",
  lognormal = "log-normal",
  loglogistic = "log-logistic",
  gengamma = "generalized gamma",
  cox = "Cox",
  cmix = "C-Mix",
  scincrm = "SCinCRM",
  mcp = "MCP",
  scad = "SCAD",
}

---@param option string a value of `model` or `penalty`
---@return string name as it stands within a sentence
function names.of(option)
  return SPELLINGS[option] or option
end

---@param option string
---@return string name as it starts a line
function names.capitalized(option)
  return (names.of(option):gsub("^%l", string.upper))
end

return names
