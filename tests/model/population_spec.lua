local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "support"

local near = support.near

local DECLARED = { time = "t", event = "d", unit = "years" }
local KEYS = { age = "age", sex = "sex", year = "year" }

local function read(content)
  return plateau.read(support.write_file(support.folder() .. "/table.csv", content))
end

local function patients(rows)
  return read("t,d,age,sex,year\n" .. rows):stset(DECLARED)
end

local RATES = [[
age,sex,year,mx
60,female,2000,0.01
70,female,2000,0.02
60,male,2000,0.03
70,male,2000,0.04
60,female,2010,0.05
70,female,2010,0.06
60,male,2010,0.07
70,male,2010,0.08
]]

describe("a life table", function()
  it("gives the hazard at the age and year that each patient has reached", function()
    local d = patients "1,1,65,F,2005\n6,1,65,F,2001\n6,0,61,M,2005\n7,1,64,m,2004\n"
    near({ 0.01, 0.02, 0.07, 0.08 }, plateau.lifetable(d, read(RATES), KEYS):column "_background", 1e-15)
  end)

  it("is read as rates, as chances of dying or surviving, or with a column for each sex", function()
    local d, keys = patients "1,1,65,female,2005\n", { age = "age" }
    for _, content in ipairs { "Age,qx\n60-69,0.5\n70+,1e-3\n", "_age,prob\n60,0.5\n70,0.4\n" } do
      near({ math.log(2) / 10 }, plateau.lifetable(d, read(content), keys):column "_background", 1e-12)
    end
    local wide = read "Year,Age,Female,Male\n2005,65,0.1,0.2\n2006,65,0.3,0.4\n2005,66,0.5,0.6\n2006,66,0.7,0.8\n"
    near({ 0.7 }, plateau.lifetable(d, wide, KEYS):column "_background", 0)
  end)

  it("follows the unit of time", function()
    local d = patients("12,1,65,F,2005\n"):stset(options.merge(DECLARED, { unit = "months" }))
    near({ 0.01 / 12 }, plateau.lifetable(d, read(RATES), KEYS):column "_background", 1e-15)
  end)

  it("names the row that lies outside it", function()
    for row, cause in pairs { ["1,1,50,F,2005"] = "ages", ["9,1,65,F,2015"] = "2024", ["1,1,65,x,2005"] = "sexes" } do
      support.raises(function()
        plateau.lifetable(patients("1,1,65,F,2005\n" .. row .. "\n"), read(RATES), KEYS)
      end, "row 2", cause)
    end
  end)
end)

describe("net survival", function()
  it("weights each patient by one over the chance of being alive anyway", function()
    local d = plateau.lifetable(patients "2,1,61,M,2001\n3,0,61,F,2001\n", read(RATES), KEYS)
    -- The man dies at 2, when the weights are exp(0.06) and exp(0.02).
    local at_risk = math.exp(0.06) + math.exp(0.02)
    local expected = at_risk / 2 * math.exp(0.02) / at_risk * math.exp(0.01)
    near(math.exp(0.03), plateau.km(d:keep_if "d == 0", { times = 3 }).table:column("survival")[1], 1e-6)
    near({ expected }, plateau.km(d, { times = 3 }).table:column "survival", 1e-6)
  end)
end)

describe("the loss of life expectancy", function()
  it("is that of two constant hazards", function()
    local flat = read "age,mx\n0,0.2\n100+,0.2\n"
    local d =
      plateau.lifetable(patients "1,1,40,F,2000\n2,1,40,F,2000\n1,1,40,F,2000\n2,0,40,F,2000\n", flat, { age = "age" })
    local lost = plateau.life_lost(plateau.fit(d, { model = "exponential", cure = false }), d)
    near({ 1 / 0.2, 1 / 0.5 }, { lost:column("life_expected")[1], lost:column("life_left")[1] }, 1e-4)
  end)
end)
