-- plateau.gof: a model's fit as a whole and by group, from its Cox-Snell residuals.

local captions = require "plateau.data.captions"
local core = require "plateau.core"
local examined = require "plateau.workflow.checks.examined"
local frame = require "plateau.data.frame"
local grouping = require "plateau.model.km.groups"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local outcome_value = require "plateau.data.outcome.value"
local residuals = require "plateau.workflow.residuals"
local result = require "plateau.base.result"
local vector = require "plateau.data.vector"

---@class plateau.Gof
---@field by? string
---@field table plateau.Frame `group`, `rows`, and the `observed` and `expected` events
---@field curves { label: string, residual: number[], hazard: number[] }[] equal, if the model is right
---@field labels? table<string, string>
---@field notes string[]
local Gof = result.class "gof"

local gof = {}

---@type plateau.Option[]
gof.options =
  { { name = "by", type = "variable", help = "Check each value of this variable by itself." }, examined.where }

local POINTS, FEWEST_AT_RISK = 100, 10

---Nelson and Aalen's hazard of the residuals, at even steps as far as enough are at risk.
---@param seen plateau.Outcome with the residuals for times
---@return { residual: number[], hazard: number[] }
local function hazard_curve(seen)
  local curve = core.survival_curve(seen, 0)
  local last = seen.time[core.order_rows({ seen.time }, seen.n)[math.max(1, seen.n - FEWEST_AT_RISK + 1)]]
  local residual, hazard = { 0 }, { 0 }
  for k = 1, POINTS do
    residual[k + 1] = last * k / POINTS
    hazard[k + 1] = curve.hazard[list.count_up_to(curve.time, residual[k + 1])] or 0
  end
  return { residual = residual, hazard = hazard }
end

---@param fit plateau.Fit
---@param d plateau.Frame
---@param given? table see `gof.options`
---@return plateau.Gof
function gof.run(fit, d, given)
  local settings = options.check(gof.options, given, "gof")
  local own, by = examined.of(fit, d, settings.where, "gof"), settings.by
  local expected = core.scatter(residuals.coxsnell(own), core.vector(own.design.rows), d.size)
  local sample = grouping.split(d, options.merge(outcome.of(d, "gof"), { rows = own.design.rows }), { by = by })
  local records, curves = {}, {}
  for g, part in ipairs(sample.parts) do
    local faced = vector.of({ "max", vector.at(expected, sample.members[g]), 1e-300 }, part.n)
    local function total(values)
      return vector.sum({ "multiply", values, part.weight or 1 }, part.n)
    end
    records[g] = { group = sample.labels[g], rows = part.n, observed = total(part.event), expected = total(faced) }
    curves[g] = hazard_curve(outcome_value.new { time = faced, event = part.event, weight = part.weight })
    curves[g].label = sample.labels[g]
  end
  local found = frame.from_records({ "group", "rows", "observed", "expected" }, records)
  local labels = captions.of(d, { by })
  return setmetatable({ by = by, table = found, curves = curves, labels = labels, notes = sample.notes }, Gof)
end

return gof
