-- How often each 95% interval covers the truth, and how often each test rejects a true null at 5%.
--   build/plateau tests/bench/coverage.lua REPLICATES PATTERN FILE...
--
-- Each file returns cells: { "name", run = function(trial) ... end, share = 0.5 }, where a slow cell takes a share of
-- the replicates. `run` simulates one cohort with trial.uniform(), trial.normal() or trial.seed, and reports on it with
-- trial.covers(what, truth, lower, upper) and trial.rejects(what, p). A missing limit or p-value counts as not given.
-- trial.finds(what, found) counts power, of which no level is promised.

local core = require "plateau.core"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local REPLICATES, PATTERN = math.tointeger(tonumber(arg[1])), arg[2]
local BATCH = 4096

local function new_trial(seed, record)
  local trial, uniforms, used = { seed = seed }, nil, 0
  function trial.uniform()
    uniforms = used % BATCH == 0 and core.array(core.uniform(BATCH, core.derive_seed(seed, "batch", used))) or uniforms
    used = used + 1
    return uniforms[(used - 1) % BATCH + 1]
  end
  function trial.normal()
    return core.normal_quantile(trial.uniform())
  end
  function trial.covers(what, truth, lower, upper)
    if lower and upper and lower <= upper then
      record(what, "covers", truth < lower or upper < truth)
    end
  end
  function trial.rejects(what, p)
    if p and p == p then
      record(what, "rejects", p <= 0.05)
    end
  end
  function trial.finds(what, found)
    record(what, "finds", not found)
  end
  return trial
end

local function run(cell)
  local tallies = {}
  local function record(what, kind, wrong)
    tallies[what] = tallies[what] or list.append(tallies, { { what = what, kind = kind, n = 0, wrong = 0 } })[#tallies]
    tallies[what].n, tallies[what].wrong = tallies[what].n + 1, tallies[what].wrong + (wrong and 1 or 0)
  end
  for replicate = 1, math.ceil(REPLICATES * (cell.share or 1)) do
    cell.run(new_trial(core.derive_seed(1, cell[1], replicate), record))
  end
  return tallies
end

local measured, short = 0, 0
for _, file in ipairs(table.move(arg, 3, #arg, 1, {})) do
  local rows = {}
  for _, cell in ipairs(dofile(file)) do
    for k, tally in ipairs(cell[1]:find(PATTERN) and run(cell) or {}) do
      local rate = tally.wrong / tally.n
      local excess = tally.kind == "finds" and 0 or (rate - 0.05) / math.sqrt(0.05 * 0.95 / tally.n)
      measured, short = measured + (tally.kind == "finds" and 0 or 1), short + (excess > 2 and 1 or 0)
      rows[#rows + 1] = {
        k == 1 and cell[1] or "",
        tally.what,
        tally.n,
        tally.kind == "covers" and text.fixed(1 - rate, 3) or "",
        tally.kind == "rejects" and text.fixed(rate, 3) or "",
        tally.kind == "finds" and text.fixed(1 - rate, 3) or "",
        excess > 2 and ("short by %.1f SE"):format(excess) or "",
      }
    end
  end
  if rows[1] then
    print(
      text.table({ file:match "(%w+)%.lua$", "Of", "Cohorts", "Coverage", "Size", "Power", "" }, rows, "llrrrrl")
        .. "\n"
    )
  end
end
local summary = "%d of %d fall short by over two standard errors; chance alone gives %.1f."
print(summary:format(short, measured, measured * core.normal_cdf(-2)))
