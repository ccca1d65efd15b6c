-- Pooled intervals under each kind of outcome, when x is missing at random given what is seen of it.

local options = require "plateau.base.options"
local plateau = require "plateau"
local trials = require "tests.bench.effects.trials"

local function follows_site(trial, site)
  return 0.4 * (site - 1) + trial.normal()
end

-- At scale 1, about a third of the patients lack x: most often the treated who had an early event.
local function cell(name, outcome, spec, scale)
  local function lost(row)
    return (scale or 1) * (row.e and row.t < 1.5 and 0.3 + 0.5 * row.arm or 0.15)
  end
  local function run(trial)
    local d = trials.cohort(trial, 400, follows_site, lost, outcome)
    local given = { incidence = "arm x i.site", imputations = 5, seed = trial.seed }
    local pooled = plateau.impute(d, options.merge(trials.SPEC, given, spec or {}))
    for _, part in ipairs { "incidence", "latency" } do
      for _, term in ipairs { "arm", "x" } do
        local found = pooled:lincom(part .. ":" .. term)
        trial.covers(part .. ", " .. term, trials[part][term], found.lower, found.upper)
      end
    end
  end
  return { name, run = run, share = 0.5 }
end

return {
  cell("a thirtieth missing", "plain", {}, 0.1),
  cell("late entry", "entry"),
  cell("competing risks", "competing"),
  cell("background mortality", "background"),
  cell("sampling weights", "weights"),
  cell("intervals between visits", "intervals"),
  cell("Cox cure", "plain", { model = "cox" }),
}
