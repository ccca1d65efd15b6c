-- More example data, all simulated: a cancer registry, its population's life table, and a transplant series.

local column = require "plateau.data.column"
local core = require "plateau.core"
local date = require "plateau.data.date"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local series = {}

local FIRST_YEAR, LAST_YEAR, OLDEST, DAYS_A_YEAR = 2000, 2020, 110, 365.25

---@param records table[]
---@param variables string[][] each one's name, label and any type
---@return plateau.Frame
local function labelled(records, variables)
  local names = {}
  local columns = list.map(variables, function(variable, j)
    names[j] = variable[1]
    local made = column.from(list.pluck(records, variable[1]), variable[1])
    return options.merge(made, { label = variable[2], type = variable[3] })
  end)
  return frame.new(names, columns)
end

---@param count integer
---@param seed integer
---@param patient fun(draw: fun(): number): table
---@return table[]
local function drawn(count, seed, patient)
  return list.map(list.range(count), function(id)
    local uniform, used = core.uniform(10, core.derive_seed(seed, "patient", id)), 0
    local record = patient(function()
      used = used + 1
      return uniform[used]
    end)
    return options.merge(record, { id = id })
  end)
end

---The time to the event in a Weibull mixture.
---@param draw fun(): number
---@param log_odds number of not being cured
---@param log_ratio number
---@param scale number
---@return number
local function failure(draw, log_odds, log_ratio, scale)
  local susceptible = draw() < 1 / (1 + math.exp(-log_odds))
  local time = scale * (-math.log(draw()) / math.exp(log_ratio)) ^ (1 / 1.2)
  return susceptible and time or math.huge
end

---@param age number
---@param sex string
---@param year number
---@return number
local function mortality(age, sex, year)
  local log_rate = -10.6
    + 0.095 * math.floor(age)
    + (sex == "male" and 0.45 or 0)
    - 0.015 * (math.floor(year) - FIRST_YEAR)
  return tonumber(("%.4g"):format(math.exp(log_rate))) --[[@as number]]
end

---@return plateau.Frame
function series.population()
  local records = {}
  for _, sex in ipairs { "female", "male" } do
    for year = FIRST_YEAR, LAST_YEAR do
      for age = 0, OLDEST do
        records[#records + 1] = { sex = sex, year = year, age = age, mx = mortality(age, sex, year) }
      end
    end
  end
  return labelled(records, { { "sex", "Sex" }, { "year", "Year" }, { "age", "Age" }, { "mx", "Deaths a person-year" } })
end

---@return plateau.Frame
function series.registry()
  local opened, closed = assert(date.days(FIRST_YEAR, 1, 1)), date.days(LAST_YEAR, 12, 31)
  local records = drawn(3000, 1, function(draw)
    local age, sex = math.floor(40 + 45 * math.sqrt(draw())), draw() < 0.5 and "female" or "male"
    local spread, start = math.floor(2.7 * draw()), 16 * draw()
    local death = failure(draw, -1.2 + 1.5 * spread + 0.02 * (age - 70), 0.6 * spread, 3)
    local resistance, time = -math.log(draw()), 0
    while resistance > 0 and time < math.min(death, 22) do
      resistance, time = resistance - mortality(age + time, sex, FIRST_YEAR + start + time) / 12, time + 1 / 12
    end
    local diagnosed = opened + math.floor(start * DAYS_A_YEAR)
    local died = diagnosed + math.ceil(math.min(death, time - draw() / 12) * DAYS_A_YEAR)
    local stage = ({ "I", "II", "III" })[spread + 1]
    return {
      age = age,
      sex = sex,
      stage = stage,
      diagnosed = diagnosed,
      seen = math.min(died, closed),
      dead = died <= closed,
    }
  end)
  local d = labelled(records, {
    { "id", "Simulated patient" },
    { "age", "Age at diagnosis" },
    { "sex", "Sex" },
    { "stage", "Stage" },
    { "diagnosed", "Date of diagnosis", "date" },
    { "seen", "Date of death or last contact", "date" },
    { "dead", "Died of any cause" },
  })
  return d:stset { time = "seen", event = "dead", origin = "diagnosed", scale = DAYS_A_YEAR, unit = "years" }
end

---@return plateau.Frame
function series.transplant()
  local records = drawn(600, 2, function(draw)
    local age, unrelated, high = math.floor(18 + 50 * draw()), draw() < 0.55 and 1 or 0, draw() < 0.4 and 1 or 0
    local relapse = failure(draw, -0.5 + 1.2 * high - 0.3 * unrelated, 0.5 * high, 420)
    local death = 5500 * (-math.log(draw()) / math.exp(0.7 * unrelated + 0.03 * (age - 45))) ^ (1 / 0.8)
    local last, reaction = 1100 + 2500 * draw(), 20 - 250 * math.log(draw())
    local days = math.ceil(math.min(relapse, death, last))
    return {
      age = age,
      donor = unrelated == 1 and "unrelated" or "sibling",
      risk = high == 1 and "high" or "standard",
      days = days,
      status = last < math.min(relapse, death) and "alive" or relapse < death and "relapse" or "died in remission",
      gvhd = reaction < math.min(days - 1, 200) and math.floor(reaction) or 0 / 0,
    }
  end)
  local d = labelled(records, {
    { "id", "Simulated patient" },
    { "age", "Age at transplant" },
    { "donor", "Donor" },
    { "risk", "Disease risk" },
    { "days", "Days to the first event or last contact" },
    { "status", "First event" },
    { "gvhd", "Day of graft-versus-host disease" },
  })
  local causes = { event_values = "relapse", competing_values = "died in remission" }
  return d:stset(options.merge(causes, { time = "days", event = "status", scale = DAYS_A_YEAR, unit = "years" }))
end

return series
