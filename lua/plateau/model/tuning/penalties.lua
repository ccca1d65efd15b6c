-- The options of penalized likelihood, with each model's defaults.

local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local penalties = {}

---@type plateau.Option[]
penalties.options = {
  {
    name = "lambda",
    type = { "number", "table" },
    min = 0,
    below = math.huge,
    help = "Use this penalty, without tuning: one number, or { incidence = ..., latency = ... }.",
  },
  {
    name = "penalty",
    type = "string",
    choices = { "lasso", "enet", "mcp", "scad", "adaptive" },
    help = "The lasso (the default), the elastic net, MCP, SCAD or the adaptive lasso.",
  },
  {
    name = "alpha",
    type = "number",
    above = 0,
    max = 1,
    help = "The share of lambda that is not a ridge penalty: 0.5 for the elastic net, and otherwise 1.",
  },
  {
    name = "gamma",
    type = "number",
    above = 1,
    below = math.huge,
    help = "Shrinkage ends at gamma times lambda: 3 for MCP, 3.7 for SCAD and 8 for SCinCRM.",
  },
  {
    name = "weights",
    type = "table",
    help = "Multiples of lambda by candidate, { name = weight }, or such a table for each part; 0 means no penalty.",
  },
  {
    name = "sign_penalty",
    type = "number",
    min = 0,
    below = math.huge,
    help = "SCinCRM's penalty on signs that differ between the parts; tuned by default, or 0.01 with a given lambda.",
  },
  { name = "separate_lambdas", type = "boolean", help = "Tune a lambda for each part, as SCinCRM always does." },
  {
    name = "lambdas",
    type = "integer",
    min = 2,
    max = 1000,
    help = "How many lambdas tuning tries: 50, or 15 for each part, or 30 for C-Mix.",
  },
  {
    name = "lambda_ratio",
    type = "number",
    min = 1e-8,
    max = 0.99,
    help = "The smallest lambda tried, over the largest: 0.1, or 0.01 for SCinCRM, or 0.0001 for C-Mix.",
  },
  { name = "grid", type = "numbers", min = 0, below = math.huge, help = "Tune over exactly these lambdas." },
}

penalties.USUAL = { penalty = "lasso", lambdas = 50, lambda_ratio = 0.1, separate_lambdas = false }

local BY_PENALTY = { enet = { alpha = 0.5 }, mcp = { gamma = 3 }, scad = { gamma = 3.7 } }

---@param checked table
---@param owner string
local function check_lambda(checked, owner)
  if #checked.lambda > 0 then
    errors.raise("%s: option 'lambda' takes one value for a fit; to tune over several, give them as 'grid'", owner)
  end
  local function part(name)
    local required = checked.candidates[name] ~= nil
    return { name = name, type = "number", min = 0, below = math.huge, required = required, help = "Give both." }
  end
  local given = options.check({ part "incidence", part "latency" }, checked.lambda, owner .. ": lambda")
  checked.lambda = { incidence = given.incidence or given.latency, latency = given.latency or given.incidence }
end

---@param given table
---@param owner string
---@return table<plateau.Part, table<string, number>>
local function weights_by_part(given, owner)
  local by_part = { incidence = given, latency = given }
  if type(given.incidence) == "table" or type(given.latency) == "table" then
    local parts = { { name = "incidence", type = "table", help = "" }, { name = "latency", type = "table", help = "" } }
    by_part = options.check(parts, given, owner .. ": weights")
  end
  for _, weights in pairs(by_part) do
    for name, weight in pairs(weights) do
      if type(name) ~= "string" or not (math.type(weight) and weight >= 0 and weight < math.huge) then
        errors.raise("%s: option 'weights' must give names a finite weight of at least 0, as in { TP53 = 0.5 }", owner)
      end
    end
  end
  return by_part
end

---@param checked table
---@param given table
---@param owner string
local function refuse_senseless(checked, given, owner)
  local penalty, both = checked.penalty, checked.candidates.incidence and checked.candidates.latency
  local family = families.of(checked)
  local only = family.only_penalty
  local refusals = {
    { "gamma", penalty ~= "mcp" and penalty ~= "scad", 'belongs to penalty = "mcp" or "scad"' },
    { "gamma", penalty == "scad" and checked.gamma <= 2, "must be above 2 for SCAD" },
    { "alpha", penalty == "lasso" and checked.alpha ~= 1, 'is 1 for the lasso; use penalty = "enet"' },
    {
      "penalty",
      only and penalty ~= only,
      ('is "%s" for %s; use model = "%s"'):format(only, family.title, family.preset),
    },
    { "sign_penalty", not family.sign_penalties, 'belongs to model = "scincrm"' },
    { "separate_lambdas", given.separate_lambdas and not both, "needs candidates in both parts" },
    { "lambdas", checked.grid, "is not used with a given grid" },
    { "lambda_ratio", checked.grid, "is not used with a given grid" },
    { "grid", checked.grid and #checked.grid == 0, "needs at least one lambda" },
    { "grid", checked.lambda, "is for tuning, which a given lambda turns off" },
    {
      "lambdas",
      checked.separate_lambdas and checked.lambdas > 100,
      "must be at most 100 with a lambda for each part",
    },
  }
  for _, refusal in ipairs(refusals) do
    if given[refusal[1]] ~= nil and refusal[2] then
      errors.raise("%s: option '%s' %s", owner, refusal[1], refusal[3])
    end
  end
end

penalties.names = list.pluck(penalties.options, "name")

---Fills in the defaults of a specification with method "em".
---@param checked table
---@param given table
---@param owner string
function penalties.complete(checked, given, owner)
  local function fill(defaults)
    for name, value in pairs(defaults or {}) do
      if checked[name] == nil then
        checked[name] = value
      end
    end
  end
  if type(checked.lambda) == "table" then
    check_lambda(checked, owner)
  end
  fill { penalty = checked.alpha and checked.alpha < 1 and "enet" or checked.gamma and "mcp" or nil }
  fill { lambdas = checked.separate_lambdas and 15 or nil }
  fill { sign_penalty = families.of(checked).sign_penalties and checked.lambda and 0.01 or nil }
  fill(penalties.USUAL)
  fill(BY_PENALTY[checked.penalty])
  fill { alpha = 1 }
  checked.weights = checked.weights and weights_by_part(checked.weights, owner)
  refuse_senseless(checked, given, owner)
end

return penalties
