-- The cohorts, splits and horizons of the prediction benchmark, and the peers' predictions on them.
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local protocol = { SPLITS = 8, PEERS = { "lasso_cox", "ridge_cox", "survival_forest" } }

-- Choose a method's settings on the first half alone.
protocol.HALVES = {
  development = { "aml", "aml_bullinger", "breast_hatzis", "dlbcl_chop" },
  confirmation = { "aml_pediatric_flt3", "breast_scanb", "colon_moffitt", "dlbcl_rchop" },
}

local MOST_GENES = 5000
local SHARED = os.getenv "PLATEAU_SHARED" or "../shared"

local function quantile(vector, rows, share)
  return core.column_quantiles({ vector }, #vector, rows, core.vector { share })[1][1]
end

-- A frame of time, event and the most variable genes, with their names and the horizon.
function protocol.cohort(name)
  local path = name == "aml" and "/data/aml/train.csv" or "/data/cohorts/" .. name .. ".csv.gz"
  local d = plateau.read(SHARED .. path)
  local outcome = d:vectors(name == "aml" and { "cryr", "relapse.death" } or { "time", "event" })
  local genes = list.filter(d:names(), function(variable)
    return variable:match "^g_" or variable:match "^ENSG"
  end)
  local sds = select(2, core.moments(d:vectors(genes), d.size))
  local ascending = core.sort_rows({ sds }, #genes, list.range(#genes))
  genes = list.map(list.range(math.min(MOST_GENES, #genes)), function(rank)
    return genes[ascending[#ascending + 1 - rank]]
  end)
  local rows = list.range(d.size)
  local events = list.filter(rows, function(row)
    return outcome[2][row] == 1
  end)
  d = plateau.frame(list.concat({ "time", "event" }, genes), list.concat(outcome, d:vectors(genes)))
  return {
    name = name,
    d = d:stset { time = "time", event = "event" },
    genes = genes,
    strata = { events, list.without(rows, events) },
    horizon = math.min(quantile(outcome[1], events, 0.9), quantile(outcome[1], rows, 0.7)),
  }
end

-- Holds out a quarter of the events and of the others. Returns the training rows and the test rows, ascending.
function protocol.split(cohort, split)
  local test = {}
  for s, rows in ipairs(cohort.strata) do
    local order = core.permutation(#rows, core.derive_seed(1, cohort.name, split, s))
    for place = 1, math.floor(#rows / 4 + 0.5) do
      test[#test + 1] = rows[order[place]]
    end
  end
  table.sort(test)
  return list.without(list.range(cohort.d.size), test), test
end

-- A frame with a row for each split and test patient. R takes minutes, so its answer is kept in the folder.
function protocol.peers(cohort, folder)
  local stem = folder .. "/" .. cohort.name
  local kept <close> = io.open(stem .. "_peers.csv")
  if not kept then
    local names, columns = {}, {}
    for split = 1, protocol.SPLITS do
      local held = list.positions(select(2, protocol.split(cohort, split)))
      names[split] = "split" .. split
      columns[split] = list.map(list.range(cohort.d.size), function(row)
        return held[row] and 1 or 0
      end)
    end
    plateau.write(cohort.d, stem .. ".csv", { replace = true })
    plateau.write(plateau.frame(names, columns), stem .. "_splits.csv", { replace = true })
    local command =
      "OPENBLAS_NUM_THREADS=1 Rscript tests/bench/prediction/peers.R %s.csv %s_splits.csv %.17g %s_peers.csv"
    assert(os.execute(command:format(stem, stem, cohort.horizon, stem)), "the peers need R with glmnet and ranger")
  end
  return plateau.read(stem .. "_peers.csv")
end

return protocol
