-- plateau.power: the power or the size of a two-arm trial in which some are cured.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expected = require "plateau.workflow.power.expected"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local warnings = require "plateau.base.warnings"

---@class plateau.TrialSize
---@field n integer
---@field n1 integer controls
---@field n2 integer
---@field events number expected
---@field power number

---The fields of a size are those of the table's first row.
---@class plateau.Power: plateau.TrialSize, plateau.Warned
---@field settings table
---@field table plateau.Frame a size in each row
---@field curve { n: number[], power: number[] }
---@field uncured number the share of susceptible controls who are event-free at the longest follow-up
local Power = result.class "power"

local power = {}

---@type plateau.Option[]
power.options = {
  { name = "test", type = "string", choices = { "logrank", "cure" }, default = "logrank", help = "The primary test." },
  {
    name = "cured",
    type = "numbers",
    min = 0,
    below = 1,
    required = true,
    help = "Control's, then treatment's cure fraction.",
  },
  {
    name = "hratio",
    type = "number",
    above = 0,
    max = 100,
    default = 1,
    help = "The hazard ratio among those not cured.",
  },
  {
    name = "median",
    type = "number",
    above = 0,
    required = true,
    help = "The median time of controls who are not cured.",
  },
  { name = "shape", type = "number", min = 0.2, max = 10, default = 1, help = "The shape of their Weibull law." },
  {
    name = "aperiod",
    type = "number",
    min = 0,
    required = true,
    help = "How long patients are recruited, at an even pace.",
  },
  { name = "fperiod", type = "number", min = 0, required = true, help = "How long follow-up goes on after that." },
  {
    name = "loss",
    type = "number",
    min = 0,
    below = 1,
    default = 0,
    help = "The share lost to follow-up in a unit of time.",
  },
  { name = "nratio", type = "number", min = 0.05, max = 20, default = 1, help = "Treated patients for each control." },
  { name = "n", type = "numbers", min = 10, max = 1e9, help = "Find the power with this many patients in all." },
  { name = "power", type = "numbers", min = 0.1, below = 1, help = "Find the size for this power; 0.8 by default." },
  { name = "alpha", type = "number", above = 0, max = 0.5, default = 0.05, help = "The test's level." },
  { name = "onesided", type = "boolean", help = "That level is one-sided." },
}

local USUAL_POWER, MOST_PATIENTS, CURVE_POINTS = 0.8, 1e9, 60
---Below these, large-sample theory is a rough guide.
local FEW_EVENTS, MOST_UNCURED = 50, 0.05

---@param settings table
local function refuse_senseless(settings)
  local cured = settings.cured
  if #cured > 2 or settings.n and settings.power then
    errors.raise "power: give one or two cure fractions, and either n or power"
  elseif
    not (settings.aperiod + settings.fperiod > 0 and settings.aperiod + settings.fperiod < 1e4 * settings.median)
  then
    errors.raise "power: aperiod and fperiod must add up to above 0, in the median's unit of time"
  elseif settings.test == "cure" and (cured[1] == cured[#cured] or cured[1] * cured[#cured] == 0) then
    errors.raise "power: a test of the cure fractions needs two that differ, and are above 0"
  elseif cured[1] == cured[#cured] and settings.hratio == 1 then
    errors.raise "power: the arms are the same; give two cure fractions, or a hazard ratio"
  end
end

---@param law plateau.StatisticLaw
---@param settings table
---@param n number
---@return number
local function power_with(law, settings, n)
  local critical = core.normal_quantile(1 - settings.alpha / (settings.onesided and 1 or 2))
  local mean = math.abs(law.drift) * math.sqrt(n)
  return core.normal_cdf((mean - critical) / law.sd)
    + (settings.onesided and 0 or core.normal_cdf((-mean - critical) / law.sd))
end

---@param law plateau.StatisticLaw
---@param settings table
---@param wanted number
---@return number n not rounded
local function size_for(law, settings, wanted)
  local low, high = 0, MOST_PATIENTS
  if law.sd ~= law.sd or power_with(law, settings, high) < wanted then
    errors.raise "power: not even a billion patients give that power; the effects cancel, or few have events"
  end
  while high - low > 1e-6 do
    local middle = (low + high) / 2
    low, high = table.unpack(power_with(law, settings, middle) < wanted and { middle, high } or { low, middle })
  end
  return high
end

---@param given table see `power.options`
---@return plateau.Power
function power.run(given)
  local settings = options.check(power.options, given, "power")
  refuse_senseless(settings)
  local trial = expected.trial(settings)
  local law = (settings.test == "cure" and expected.cure_test or expected.logrank)(trial)
  local sizes = list.map(settings.n or settings.power or { USUAL_POWER }, function(value)
    local controls = (settings.n and value or size_for(law, settings, value)) / (1 + settings.nratio)
    local n1 = settings.n and math.floor(controls + 0.5) or math.ceil(controls)
    local n = settings.n and math.floor(value) or n1 + math.ceil(n1 * settings.nratio - 1e-9)
    return { n = n, n1 = n1, n2 = n - n1, events = n * trial.events, power = power_with(law, settings, n) }
  end)
  local largest = math.max(table.unpack(list.pluck(sizes, "n")))
  local curve = { n = {}, power = {} }
  for k = 1, CURVE_POINTS do
    curve.n[k] = 1.5 * largest * k / CURVE_POINTS
    curve.power[k] = power_with(law, settings, curve.n[k])
  end
  local made = options.merge(sizes[1], { settings = settings, curve = curve, uncured = trial.uncured })
  made.table = frame.from_records({ "power", "n", "n1", "n2", "events" }, sizes)
  local few = math.min(table.unpack(list.pluck(sizes, "events"))) < FEW_EVENTS
  local short = settings.test == "cure" and trial.uncured > MOST_UNCURED
  return warnings.attach(
    setmetatable(made, Power),
    { few and warnings.new("power.few_events", { count = FEW_EVENTS }) or nil },
    { short and warnings.new("power.short_follow_up", { percent = 100 * trial.uncured }) or nil }
  )
end

return power
