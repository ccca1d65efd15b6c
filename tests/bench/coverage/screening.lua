-- The size of stepwise's test of a term that does nothing, when the sample is weighted.

local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local plateau = require "plateau"

local PATIENTS = 300

local DESIGNS = {
  {
    "Weights at random",
    function(trial)
      return math.exp(0.7 * trial.normal())
    end,
  },
  {
    "A quarter of the censored",
    function(trial, event)
      return event and 1 or trial.uniform() < 0.25 and 4 or nil
    end,
  },
}

local function cohort(trial, weigh)
  local records = {}
  while #records < PATIENTS do
    local x, last = trial.normal(), 2 + 6 * trial.uniform()
    local susceptible = trial.uniform() < 1 / (1 + math.exp(-0.7 * x))
    local time = susceptible and (-math.log(trial.uniform()) / math.exp(0.5 * x)) ^ (1 / 1.3) or math.huge
    local weight = weigh(trial, time <= last)
    records[#records + 1] = weight
      and {
        t = math.min(time, last),
        e = time <= last and 1 or 0,
        w = weight,
        x = x,
        normal = trial.normal(),
        level = math.ceil(4 * trial.uniform()),
        rare = trial.uniform() < 0.05 and 1 or 0,
      }
  end
  return frame.from_records(list.keys(records[1]), records):stset { time = "t", event = "e", weight = "w" }
end

return list.map(DESIGNS, function(design)
  local function run(trial)
    local d = cohort(trial, design[2])
    for _, term in ipairs { "normal", "i.level", "rare" } do
      for _, parts in ipairs { { "incidence", "latency" }, { "latency", "incidence" } } do
        -- Locked into the other part, the term has one move left.
        local given = { terms = term, [parts[1]] = "x", [parts[2]] = "x " .. term, enter = 1, threads = 1 }
        local step = plateau.stepwise(d, given).steps[1]
        trial.rejects(term .. " in " .. parts[1], step and step.p)
      end
    end
  end
  return { design[1], run = run }
end)
