-- How exchangeable each construction's knockoffs are, by the diagnostics of Romano, Sesia and Candes (2020).
--
--   build/plateau tests/bench/knockoffs.lua [REPLICATES [COVARIATES]]
--
-- The statistics are computed here, on the candidates' own scale, and share no code with the deep machine's loss.

local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local text = require "plateau.base.text"

local REPLICATES = math.tointeger(arg[1] or 10)
local N, P, COMPARED = 400, 200, 20
local CONSTRUCTIONS = { "gaussian", "copula", "deep" }

local function simulated(margin, seed)
  local d, truth = plateau.simulate { n = N, p = P, correlation = 0.5, margin = margin, seed = seed }
  return d:vectors(truth.candidates)
end

local function exponentiated(columns)
  local _, sds = core.moments(columns, N)
  return list.map(columns, function(column, j)
    return core.vector(list.map(column, function(value)
      return math.exp(value / sds[j])
    end))
  end)
end

local COVARIATES = {
  { name = "normal", margin = "normal" },
  { name = "lognormal", margin = "normal", transform = exponentiated },
  { name = "counts", margin = "counts" },
  { name = "t", margin = "heavy" },
}

-- Each row's first few candidates and then their knockoffs, all on the candidates' standardized scale.
local function paired_rows(columns, copy, swapped)
  local means, sds = core.moments(columns, N)
  return list.map(list.range(N), function(i)
    local row = {}
    for j = 1, COMPARED do
      local real, knockoff = (columns[j][i] - means[j]) / sds[j], (copy[j][i] - means[j]) / sds[j]
      row[j], row[COMPARED + j] = swapped(j) and knockoff or real, swapped(j) and real or knockoff
    end
    return row
  end)
end

local function squared_distance(a, b)
  local sum = 0
  for k = 1, 2 * COMPARED do
    local gap = a[k] - b[k]
    sum = sum + gap * gap
  end
  return sum
end

local function kernel(squared)
  local typical = 4 * COMPARED
  return math.exp(-squared / typical) + math.exp(-4 * squared / typical) + math.exp(-16 * squared / typical)
end

-- Compares each row with every other, as it is and swapped. Exact knockoffs give 0, 0 and 1/2.
local function swap_distances(rows, swapped)
  local mmd, energy, nearest = 0, 0, { {}, {} }
  for i = 1, N do
    for k = 1, i - 1 do
      local squares = { squared_distance(rows[i], rows[k]), squared_distance(rows[i], swapped[k]) }
      mmd = mmd + kernel(squares[1]) - kernel(squares[2])
      energy = energy + math.sqrt(squares[2]) - math.sqrt(squares[1])
      for side, found in ipairs(nearest) do
        found[i], found[k] =
          math.min(found[i] or math.huge, squares[side]), math.min(found[k] or math.huge, squares[side])
      end
    end
  end
  local alike = #list.filter(nearest[1], function(own, i)
    return own < nearest[2][i]
  end)
  local weight = 4 / (N * (N - 1))
  return { 1000 * weight * mmd, 1000 * weight * energy, alike / N }
end

-- The mean correlation between the absolute values of two columns: how often they are extreme together.
local function joint_size(columns)
  local means = core.moments(columns, N)
  local sizes = list.map(columns, function(column, j)
    return core.vector(list.map(column, function(value)
      return math.abs(value - means[j])
    end))
  end)
  local weights = core.vector(list.map(select(2, core.moments(sizes, N)), function(sd)
    return 1 / sd
  end))
  local total = select(2, core.moments({ core.combine(sizes, N, weights) }, N))[1]
  return (total ^ 2 - P) / (P * (P - 1))
end

local function measure(columns, construction, seed)
  local names = list.map(list.range(P), tostring)
  local made = plateau.knockoffs(plateau.frame(names, columns), {
    candidates = names,
    knockoffs = construction,
    seed = seed,
    threads = 1,
  })
  local copy, coins = made.frame:vectors(names), core.uniform(COMPARED, seed)
  local function rows_where(share)
    return paired_rows(columns, copy, function(j)
      return coins[j] < share
    end)
  end
  local rows = rows_where(0)
  return list.concat(
    swap_distances(rows, rows_where(1)),
    swap_distances(rows, rows_where(0.5)),
    { 100 * (joint_size(columns) - joint_size(copy)), made.diagnostics.median_correlation }
  )
end

local function mean_and_error(runs, k)
  local values = core.vector(list.map(runs, function(run)
    return run[k]
  end))
  local mean, sd = core.moments({ values }, #runs)
  return ("%.2f (%.2f)"):format(mean[1], sd[1] / math.sqrt(#runs))
end

local rows = {}
for _, covariates in ipairs(COVARIATES) do
  for _, construction in ipairs((arg[2] or covariates.name) == covariates.name and CONSTRUCTIONS or {}) do
    local runs = list.map(list.range(REPLICATES), function(replicate)
      local seed = core.derive_seed(replicate, "bench")
      local columns = simulated(covariates.margin, seed)
      return measure(covariates.transform and covariates.transform(columns) or columns, construction, seed)
    end)
    rows[#rows + 1] = list.concat(
      { covariates.name, construction },
      list.map(runs[1], function(_, k)
        return mean_and_error(runs, k)
      end)
    )
  end
end

text.width = 160
print(
  ("%d x %d, mean (standard error) of %d replicates; MMD and energy x 1000, size gap x 100"):format(N, P, REPLICATES)
)
local header = { "Covariates", "Knockoffs", "MMD, full", "Energy", "Nearest", "MMD, half", "Energy", "Nearest" }
print(text.table(list.concat(header, { "Size gap", "Correlation" }), rows, "ll"))
