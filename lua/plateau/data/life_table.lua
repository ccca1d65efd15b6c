-- A life table as it is published, turned into hazards by sex, year and age.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.LifeTable
---@field sexes string[] as `life_table.sex` spells them; { "" } if the table has none
---@field years plateau.Vector at which each period starts
---@field ages plateau.Vector
---@field hazards plateau.Vector by sex, then year, then age
---@field ends { age: number, year: number } infinite if the last is open, or the table has no years
---@field dated boolean

local life_table = {}

local KEYS = { age = "age x agegroup", year = "year period calendaryear", sex = "sex gender" }
local MEASURES = { hazard = "mx rate hazard mortalityrate", dying = "qx nqx", surviving = "prob px npx survival" }
local SEXES = { f = "female", women = "female", woman = "female", females = "female" }
SEXES.m, SEXES.men, SEXES.man, SEXES.males = "male", "male", "male", "male"

---One spelling for the usual names of a sex.
---@param shown string
---@return string
function life_table.sex(shown)
  local folded = shown:lower():match "^%s*(.-)%s*$"
  return SEXES[folded] or folded
end

---@param source plateau.Frame
---@param names string the spellings to look for, without case or punctuation
---@return string?
local function named(source, names)
  for _, wanted in ipairs(list.words(names)) do
    for _, name in ipairs(source.order) do
      if name:lower():gsub("%W", "") == wanted then
        return name
      end
    end
  end
end

---Where each row's age or period starts, from "60", "60-64" or "110+".
---@param source plateau.Frame
---@param name string
---@return number[] by_row
---@return number[] starts distinct and increasing
---@return number last_end
local function starts_of(source, name)
  local own, ends = source:find(name), {}
  local by_row = list.map(core.array(own.values), function(value, row)
    local shown = value == value and column.show(own, value) or ""
    local first, rest = shown:match "^%s*(%d+%.?%d*)%s*(.-)%s*$"
    first = tonumber(first) or shown:find "^%s*<%s*1" and 0
    if not first then
      errors.raise("lifetable: %s is '%s', not a number", source:cell(name, row), text.plain(shown))
    end
    local last = rest and tonumber(rest:match "^%D+(%d+)")
    ends[first + 0.0] = last and last + 1 or rest and (rest:find "+" or rest:find "over") and math.huge or false
    return first + 0.0
  end)
  local starts = list.keys(ends)
  local last, before = starts[#starts], starts[#starts - 1]
  return by_row, starts, ends[last] or last + (before and last - before or 1)
end

---The columns that hold mortality, each with its sex if it has one to itself.
---@param source plateau.Frame
---@return { name: string, sex: string? }[]
---@return string measure
local function mortality_columns(source)
  for _, measure in ipairs { "hazard", "dying", "surviving" } do
    local name = named(source, MEASURES[measure])
    if name then
      return { { name = name } }, measure
    end
  end
  local female, male = named(source, "female females women"), named(source, "male males men")
  if not (female and male) then
    errors.raise(
      "lifetable: the table has %s; name its mortality mx (a rate), qx (the chance of dying) or prob (of surviving)",
      text.some(source.order)
    )
  end
  return { { name = female, sex = "female" }, { name = male, sex = "male" } }, "hazard"
end

---@param value number
---@param measure string
---@param width number of the age group, in years
---@return number hazard NaN if the value is missing
local function as_hazard(value, measure, width)
  local surviving = measure == "dying" and 1 - value or value
  return measure == "hazard" and value
    or surviving > 0 and -math.log(surviving) / width
    or surviving == 0 and 0 / 0
    or -1
end

---@param made plateau.LifeTable
---@param hazards table<integer, number>
---@param years number[]
---@param ages number[]
---@return number[]
local function complete(made, hazards, years, ages)
  for cell = 1, #made.sexes * #years * #ages do
    local place = (cell - 1) // #ages
    local age = ages[cell - place * #ages]
    -- Tables close with certain death, or have no rate where no one was that old; the age before then serves.
    if hazards[cell] ~= hazards[cell] and age >= 80 and cell > place * #ages + 1 then
      hazards[cell] = hazards[cell - 1]
    elseif not hazards[cell] or hazards[cell] ~= hazards[cell] then
      local year = made.dated and (" in %g"):format(years[place % #years + 1]) or ""
      local sex = made.sexes[place // #years + 1]
      errors.raise(
        "lifetable: the table has no mortality for age %g%s%s",
        age,
        year,
        sex ~= "" and ", sex " .. sex or ""
      )
    end
  end
  return hazards
end

---@param source plateau.Frame one row for each age, and for each year and sex if it has them
---@return plateau.LifeTable
function life_table.read(source)
  local age_name, year_name, sex_name = named(source, KEYS.age), named(source, KEYS.year), named(source, KEYS.sex)
  if not age_name or source.size == 0 then
    errors.raise("lifetable: the table needs rows, and a column named age; it has %s", text.some(source.order))
  end
  local columns, measure = mortality_columns(source)
  local age, ages, last_age = starts_of(source, assert(age_name))
  local year, years, last_year = {}, { 0.0 }, math.huge
  if year_name then
    year, years, last_year = starts_of(source, year_name)
  end
  local made = { sexes = {}, dated = year_name ~= nil, ends = { age = last_age, year = last_year } }
  local age_at, year_at, sex_at, hazards = list.positions(ages), list.positions(years), {}, {}
  for _, own in ipairs(columns) do
    local values = source:find(own.name)
    for row, value in ipairs(core.array(values.type == "text" and column.read_numbers(values) or values.values)) do
      local sex = own.sex
        or sex_name and life_table.sex(column.show(source.columns[sex_name], source.columns[sex_name].values[row]))
        or ""
      sex_at[sex] = sex_at[sex] or #list.append(made.sexes, { sex })
      local a = age_at[age[row]]
      local cell = ((sex_at[sex] - 1) * #years + (year_at[year[row]] or 1) - 1) * #ages + a
      local ending = ages[a + 1] or last_age < math.huge and last_age or ages[a] + 1
      local hazard = value ~= value and value or as_hazard(value, measure, ending - ages[a])
      if hazard < 0 or hazard > 10 then
        local message = "lifetable: %s is %g; give a chance, or a rate for one person and one year"
        errors.raise(message, source:cell(own.name, row), value)
      elseif hazards[cell] then
        errors.raise("lifetable: %s repeats an age, year and sex; keep one population", source:cell(own.name, row))
      end
      hazards[cell] = hazard
    end
  end
  made.hazards = core.vector(complete(made, hazards, years, ages))
  made.years, made.ages = core.vector(years), core.vector(ages)
  return made
end

return life_table
