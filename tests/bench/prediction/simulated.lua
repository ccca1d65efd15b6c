-- Held-out scores of each method on designs whose truth is known, each on 1,000 new patients.
--   build/plateau tests/bench/prediction/simulated.lua [PATTERN] [REPLICATES]
package.path = "./?.lua;" .. package.path

local forecast = require "plateau.model.evaluation.forecast"
local list = require "plateau.base.list"
local nonlinear = require "tests.support.nonlinear"
local options = require "plateau.base.options"
local plateau = require "plateau"
local text = require "plateau.base.text"

local PATTERN, REPLICATES = arg[1] or ".", math.tointeger(tonumber(arg[2] or "12"))
local TESTED, METRICS = 1000, { "ipcw_auc", "brier", "cure_c" }

local FITS = {
  clinical = { candidates = false },
  ridge_cox = { method = "ridge", model = "cox", cure = false, incidence = false },
  lasso_cox = { method = "em", model = "cox", cure = false, incidence = false },
}

-- The first method of a cell is the one that the others are measured against.
local CELLS = {
  { "paper 0.6", "gmifs blend ridge", { amplitude = 0.6 } },
  { "paper 1.0", "gmifs blend ridge", { amplitude = 1 } },
  { "paper 1.8", "gmifs blend ridge", { amplitude = 1.8 } },
  { "paper 1.0, same signs", "gmifs blend ridge", { amplitude = 1, same_signs = true } },
  { "noise", "clinical blend ridge forest boost gmifs", { signals = 0 } },
  {
    "tall, dense",
    "lasso_cox ridge_cox blend ridge",
    { signals = 250, amplitude = 0.15, same_signs = true },
    n = 2000,
    share = 0.25,
  },
  { "no plateau", "ridge_cox blend ridge", { signals = 100, amplitude = 0.3, cure = 0, follow_up = 2 } },
  { "nonlinear", "blend gmifs forest boost", n = 600, share = 0.5 },
}

local function cohorts(cell, seed)
  local n = cell.n or 300
  local d = cell[3] and plateau.simulate(options.merge(cell[3], { n = n + TESTED, seed = seed }))
    or nonlinear(n + TESTED, 100, seed)
  return d:keep_if("_n <= " .. n), d:keep_if("_n > " .. n)
end

local function fit(training, name, seed)
  local forced = training.columns.z1 and "z*"
  local spec = { candidates = "x*", incidence = forced, latency = forced, seed = seed, threads = 1 }
  spec = options.merge(spec, FITS[name] or { method = name })
  spec.candidates, spec.incidence = spec.candidates or nil, spec.incidence or nil
  return plateau.fit(training, spec)
end

local function run(cell)
  local names, found = list.words(cell[2]), {}
  for seed = 1, math.ceil(REPLICATES * (cell.share or 1)) do
    local training, test = cohorts(cell, seed)
    found[seed] = list.map(names, function(name)
      return plateau.validate(fit(training, name, seed), test, { horizon = 1, bootstrap = 0 }).metrics
    end)
  end
  return list.map(names, function(name, k)
    local row = { k == 1 and cell[1] or "", name, #found }
    for _, metric in ipairs(METRICS) do
      local values, gains = {}, {}
      for _, one in ipairs(found) do
        local ours, theirs = one[k][metric], one[1][metric]
        values[#values + 1], gains[#gains + 1] = ours and ours.value, ours and theirs and ours.value - theirs.value
      end
      local gain = k > 1 and forecast.spread(gains) or {}
      row[#row + 1] = text.fixed(forecast.spread(values).mean, 3)
      row[#row + 1] = gain.sd and ("%+.3f (%.3f)"):format(gain.mean, gain.sd / math.sqrt(#gains)) or ""
    end
    return row
  end)
end

local rows = {}
for _, cell in ipairs(CELLS) do
  list.append(rows, cell[1]:find(PATTERN) and run(cell) or {})
end
local gain = "Gain (SE)"
print(text.table({ "Design", "Method", "Cohorts", "AUC", gain, "Brier", gain, "Cure C", gain }, rows, "llrrrrrrr"))
