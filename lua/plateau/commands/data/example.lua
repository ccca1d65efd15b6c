-- The example data: one simulated study, dressed as a clinical table and cut into two cohorts.

local column = require "plateau.data.column"
local core = require "plateau.core"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local series = require "plateau.commands.data.example_series"
local simulate = require "plateau.workflow.simulate"

local PARTS = require "plateau.model.parts"

local example = { names = { "cohort", "validation", "registry", "population", "transplant" } }

local ROWS = { cohort = { 1, 500 }, validation = { 501, 800 } }
local PATIENTS, GENES, DAYS_A_YEAR = 800, 200, 365.25
local DESIGN = {
  n = PATIENTS,
  p = GENES,
  signals = 8,
  amplitude = 1.2,
  forced = 3,
  forced_effect = 0.8,
  rate = 0.8,
  shape = 1.3,
  least_follow_up = 4,
  follow_up = 15,
  seed = 9, -- the first with which each clinical variable harms or helps in both parts
}

---@param values any[]
---@param label string
---@return plateau.Column
local function labelled(values, label)
  return options.merge(column.from(values, label), { label = label })
end

---@param value number
---@param decimals integer
---@return number
local function rounded(value, decimals)
  return math.floor(value * 10 ^ decimals + 0.5) / 10 ^ decimals
end

---The clinical columns. Age, stage and arm come from the forced-in covariates; sex and wbc have no effect.
---@param drawn plateau.Frame
---@param truth plateau.Truth
---@return string[] names
---@return plateau.Column[] columns
local function clinical(drawn, truth)
  ---A covariate in standard deviations, signed so that more of it means less cure.
  local function harm(name, dress)
    local sign = truth.coefficients.incidence[name] > 0 and 1 or -1
    return list.map(drawn:column(name), function(value)
      return dress(2 * sign * value)
    end)
  end
  local function noise(seed, dress)
    return list.map(core.permutation(PATIENTS, seed), function(rank, row)
      return dress((rank - 0.5) / PATIENTS, row)
    end)
  end
  -- stylua: ignore
  return { "id", "days", "relapse", "age", "sex", "stage", "arm", "wbc" }, {
    labelled(list.range(PATIENTS), "Simulated patient"),
    labelled(list.map(drawn:column "time", function(t) return math.ceil(t * DAYS_A_YEAR) end), "Days of follow-up"),
    labelled(drawn:column "event", "1 if the patient relapsed"),
    labelled(harm("z1", function(z) return rounded(55 + 11 * z, 0) end), "Age in years"),
    labelled(noise(1, function(u) return u < 0.5 and "female" or "male" end), "Sex"),
    labelled(harm("z2", function(z) return z < -0.4 and "I" or z < 0.5 and "II" or "III" end), "Stage"),
    labelled(harm("z3", function(z) return z > 0 and "control" or "treated" end), "Treatment arm"),
    labelled(noise(2, function(u, row)
      return row % 60 == 0 and 0 / 0 or rounded(15 * math.sqrt(u / (1 - u)), 1)
    end), "White-cell count"),
  }
end

---@return plateau.Frame
local function everyone()
  local drawn, truth = simulate.run(DESIGN)
  local names, columns = clinical(drawn, truth)
  for j, candidate in ipairs(truth.candidates) do
    local parts = list.filter(PARTS, function(part)
      return truth.coefficients[part][candidate]
    end)
    local expression = list.map(drawn:column(candidate), function(value)
      return rounded(8 + 2 * value, 3)
    end)
    names[#names + 1] = "gene" .. j
    columns[#names] = labelled(expression, parts[1] and "Truly affects " .. table.concat(parts, " and ") or "No effect")
  end
  return frame.new(names, columns)
end

---@type plateau.Frame?
local simulated

---@param name string one of `example.names`
---@return plateau.Frame
function example.load(name)
  if series[name] then
    return series[name]()
  end
  simulated = simulated or everyone()
  local rows = table.move(list.range(PATIENTS), ROWS[name][1], ROWS[name][2], 1, {})
  return simulated:take(rows):stset { time = "days", event = "relapse", scale = DAYS_A_YEAR }
end

return example
