-- plateau.phtest and plateau.residuals: checks of a Cox model without cure, on the patients that it was fitted to.

local core = require "plateau.core"
local cox = require "plateau.model.cox"
local designs = require "plateau.model.design"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local survival = require "plateau.model.survival"

---@class plateau.Phtest
---@field transform string
---@field global { chi2: number, df: integer, p: number }
---@field table plateau.Frame `term`, `chi2`, `df` and `p` of each variable
---@field columns plateau.Frame the same of each coefficient
---@field robust? boolean the model has sandwich errors, which this test has not
local Phtest = result.class "phtest"

local checks = {}

---A model holds no patients, so it is solved again, which also shows that these are its patients.
---@param fit plateau.Fit
---@param d plateau.Frame
---@param job plateau.CoxJob
---@param owner string
---@return plateau.CoxResult
---@return plateau.Design
local function solve_again(fit, d, job, owner)
  if result.kind(fit) ~= "fit" or methods.of(fit.spec).estimate ~= cox.estimate then
    errors.raise('%s: give a fit of model = "cox" without cure or candidates, and then its data', owner)
  end
  frame.check(d, owner)
  local design = designs.build(d, fit.spec, owner)
  local found = cox.solve(design, fit.spec, job)
  if design.n ~= fit.n or math.abs(found.loglik - fit.loglik) > 1e-7 * (1 + math.abs(fit.loglik)) then
    errors.raise("%s: these are not the %d rows that the model was fitted to", owner, fit.n)
  end
  return found, design
end

---The score test of some columns' trends, by elimination.
---@param found plateau.CoxResult
---@param some integer[]
---@return { chi2: number, df: integer, p: number }
local function trend_test(found, some)
  local rows = list.map(some, function(j)
    local row = list.map(some, function(k)
      return found.trend_variance[j][k]
    end)
    return list.append(row, { found.trend_score[j] })
  end)
  local chi2, df = 0, 0
  for j, row in ipairs(rows) do
    if row[j] > 1e-9 * found.trend_variance[some[j]][some[j]] and row[j] > 0 then
      chi2, df = chi2 + row[#row] ^ 2 / row[j], df + 1
      for k = j + 1, #rows do
        for m = j + 1, #row do
          rows[k][m] = rows[k][m] - rows[k][j] * row[m] / row[j]
        end
      end
    end
  end
  return df > 0 and survival.chi2_test(chi2, df) or { chi2 = 0 / 0, df = 0, p = 0 / 0 }
end

---@param found plateau.CoxResult
---@param names string[] one for each column; those that share a name are tested together
---@return plateau.Frame
local function tests_by(found, names)
  local records = list.map(list.unique(names), function(name)
    local some = list.filter(list.range(#names), function(j)
      return names[j] == name
    end)
    return options.merge(trend_test(found, some), { term = name })
  end)
  return frame.from_records({ "term", "chi2", "df", "p" }, records)
end

---@type plateau.Option[]
checks.phtest_options = {
  {
    name = "transform",
    type = "string",
    choices = { "km", "identity", "log", "rank" },
    default = "km",
    help = "The scale of time on which a hazard ratio may drift; km is one minus the Kaplan-Meier curve.",
  },
}

---@param fit plateau.Fit
---@param d plateau.Frame
---@param given? table see `checks.phtest_options`
---@return plateau.Phtest
function checks.phtest(fit, d, given)
  local transform = options.check(checks.phtest_options, given, "phtest").transform
  local found, design = solve_again(fit, d, { trend = transform }, "phtest")
  local terms = design.terms.latency.forced
  if #terms == 0 or found.flat[1] then
    errors.raise "phtest: the model needs terms, and all of them identified"
  end
  local variables = list.map(terms, function(term)
    return term.variable or term.name
  end)
  return setmetatable({
    transform = transform,
    global = trend_test(found, list.range(#terms)),
    table = tests_by(found, variables),
    columns = tests_by(found, list.pluck(terms, "name")),
    robust = fit.details.robust,
  }, Phtest)
end

---One row for each row of the data; those that the model left out are missing.
---@param fit plateau.Fit
---@param d plateau.Frame
---@return plateau.Frame
function checks.residuals(fit, d)
  local found, design = solve_again(fit, d, { residuals = true }, "residuals")
  local martingale, event = core.array(found.martingale), core.array(design.problem.outcome.event)
  local names, columns = { "martingale", "coxsnell", "deviance" }, { martingale, {}, {} }
  for i, excess in ipairs(martingale) do
    local expected = event[i] - excess
    local deviance = math.sqrt(math.max(0, -2 * (excess + (event[i] > 0 and math.log(expected) or 0))))
    columns[2][i], columns[3][i] = expected, excess < 0 and -deviance or deviance
  end
  for j, term in ipairs(fit.terms.latency) do
    local scale = core.vector { term.sd > 0 and 1 / term.sd or 0 }
    names[#names + 1] = "dfbeta_" .. term.name
    columns[#columns + 1] = core.array(core.combine({ found.influence[j] }, design.n, scale))
  end
  local place, every = list.positions(design.rows), list.range(d.size)
  return frame.new(
    names,
    list.map(columns, function(values)
      return list.map(every, function(row)
        return values[place[row]] or 0 / 0
      end)
    end)
  )
end

return checks
