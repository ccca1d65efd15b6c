-- Held-out AUC and Brier score on real cohorts, beside glmnet and ranger on the same splits.
--   build/plateau tests/bench/prediction/real.lua FOLDER [HALF] [METHOD]...
package.path = "./?.lua;" .. package.path

local core = require "plateau.core"
local forecast = require "plateau.model.evaluation.forecast"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local protocol = require "tests.bench.prediction.protocol"
local text = require "plateau.base.text"

local FOLDER = assert(arg[1], "name a folder for the peers' predictions")
local HALVES = protocol.HALVES[arg[2]] and { arg[2] } or { "development", "confirmation" }
local METHODS = arg[3] and { table.unpack(arg, 3) } or { "blend", "ridge", "forest", "boost", "ten_genes" }
local COLUMNS = list.concat(METHODS, protocol.PEERS)

local function mean(values)
  return forecast.spread(values).mean
end

local function scores_of(cohort)
  local peers, found = protocol.peers(cohort, FOLDER), {}
  for split = 1, protocol.SPLITS do
    local training_rows, test_rows = protocol.split(cohort, split)
    local training, test = cohort.d:take(training_rows), cohort.d:take(test_rows)
    local theirs, outcome = peers:keep_if("split == " .. split), test:vectors { "time", "event" }
    for _, name in ipairs(COLUMNS) do
      local spec = name == "ten_genes" and { max_genes = 10 } or { method = name }
      local predicted = theirs.columns[name] and theirs.columns[name].values
        or forecast.chances(
          plateau.fit(training, options.merge(spec, { candidates = cohort.genes, seed = split, threads = 1 })),
          test,
          cohort
        )
      found[name] = found[name] or {}
      found[name][split] =
        core.metrics { time = outcome[1], event = outcome[2], predicted = predicted, horizon = cohort.horizon }
    end
  end
  return found
end

local function print_table(title, cohorts, results, metric)
  local means, rows = {}, {}
  for k in ipairs(cohorts) do
    means[k] = list.map(COLUMNS, function(name)
      return mean(list.pluck(results[k][name], metric))
    end)
  end
  means[#means + 1] = list.map(COLUMNS, function(_, j)
    return mean(list.pluck(means, j))
  end)
  for k, values in ipairs(means) do
    rows[k] = list.concat(
      { cohorts[k] or "Mean" },
      list.map(values, function(value)
        return text.fixed(value, 4)
      end)
    )
  end
  print(text.table(list.concat({ title }, COLUMNS), rows) .. "\n")
end

for _, half in ipairs(HALVES) do
  local results = list.map(protocol.HALVES[half], function(name)
    return scores_of(protocol.cohort(name))
  end)
  print_table("AUC, " .. half, protocol.HALVES[half], results, "ipcw_auc")
  print_table("Brier, " .. half, protocol.HALVES[half], results, "brier")
end
