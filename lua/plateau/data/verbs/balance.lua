-- How far groups differ in one variable: standardized differences and tests.

local core = require "plateau.core"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

local balance = {}

---@alias plateau.Moments { n: number, mean: number, sd: number }

---@generic T
---@param groups T[]
---@param distance fun(a: T, b: T): number
---@return number? nil if some pair has none
local function largest(groups, distance)
  local found
  for g = 2, #groups do
    for h = 1, g - 1 do
      local apart = distance(groups[g], groups[h])
      if apart ~= apart then
        return nil
      end
      found = math.max(found or 0, apart)
    end
  end
  return found
end

---The largest difference between two groups' means, over the root of their mean variance.
---@param groups plateau.Moments[]
---@return number?
function balance.of_means(groups)
  return largest(groups, function(a, b)
    return a.mean == b.mean and 0 or math.abs(a.mean - b.mean) / math.sqrt((a.sd ^ 2 + b.sd ^ 2) / 2)
  end)
end

---The same for a factor: the Mahalanobis distance between two groups' shares, under the mean of their multinomial
---covariances. With q the sum of squared differences over mean shares, its square is q / (1 - q / 4).
---@param shares number[][] for each group, by level
---@return number?
function balance.of_shares(shares)
  return largest(shares, function(a, b)
    local q = 0
    for k = 1, #a do
      q = q + (a[k] == b[k] and 0 or 2 * (a[k] - b[k]) ^ 2 / (a[k] + b[k]))
    end
    return q > 4 - 1e-12 and math.huge or math.sqrt(q / (1 - q / 4))
  end)
end

---Welch's test of equal means, which for two groups is his t test.
---@param groups plateau.Moments[]
---@return number? p nil unless every group varies
function balance.welch(groups)
  local k, weight, mean = #groups, 0, 0
  for _, group in ipairs(groups) do
    if k < 2 or group.n < 2 or group.sd == 0 then
      return nil
    end
    weight, mean = weight + group.n / group.sd ^ 2, mean + group.mean * group.n / group.sd ^ 2
  end
  local between, unequal = 0, 0
  for _, group in ipairs(groups) do
    local own = group.n / group.sd ^ 2
    between = between + own * (group.mean - mean / weight) ^ 2 / (k - 1)
    unequal = unequal + (1 - own / weight) ^ 2 / (group.n - 1) / (k ^ 2 - 1)
  end
  return groups[1] and core.f_tail(between / (1 + 2 * (k - 2) * unequal), k - 1, 1 / (3 * unequal))
end

---The Kruskal-Wallis test with ties, which for two groups is Wilcoxon's without a correction for continuity.
---@param values plateau.Vector
---@param groups plateau.Membership
---@return number? p
function balance.kruskal(values, groups)
  local rows = vector.where({ "untrue", { "missing", { "add", values, groups.of } } }, #values)
  local tied = core.group_rows({ vector.at(values, rows) }, #rows)
  local sizes, used = vector.sizes(tied), { count = groups.count, of = vector.at(groups.of, rows) }
  local middles = { "subtract", core.running_sum(sizes), { "divide", { "add", sizes, #rows }, 2 } }
  local ranks = vector.at(vector.of(middles, tied.count), tied.of)
  local counts, sums, between, df = vector.sizes(used), core.aggregate(ranks, used, "sum"), 0, -1
  for g = 1, groups.count do
    if counts[g] > 0 then
      between, df = between + sums[g] ^ 2 / counts[g], df + 1
    end
  end
  return df > 0 and tied.count > 1 and core.chi2_tail(between / core.aggregate(ranks, nil, "sd")[1] ^ 2, df) or nil
end

---@param counts integer[][] at least two by two, with no empty row or column
---@return { chi2: number, df: integer, p: number, least_expected: number }
function balance.pearson(counts)
  local down, across, total, chi2, least = {}, {}, 0, 0, math.huge
  for i, line in ipairs(counts) do
    for k, count in ipairs(line) do
      down[i], across[k], total = (down[i] or 0) + count, (across[k] or 0) + count, total + count
    end
  end
  for i, line in ipairs(counts) do
    for k, count in ipairs(line) do
      local expected = down[i] * across[k] / total
      chi2, least = chi2 + (count - expected) ^ 2 / expected, math.min(least, expected)
    end
  end
  local df = (#down - 1) * (#across - 1)
  return { chi2 = chi2, df = df, p = core.chi2_tail(chi2, df), least_expected = least }
end

-- A p-value near 0.05 then has a standard error of 0.001.
local DRAWS = 50000

---The chance, given the margins, of a table that is no likelier than this one.
---@param counts integer[][] at least two by two
---@return number p
---@return integer? draws the random tables that stood in for all, beyond two by two
function balance.fisher(counts)
  if #counts > 2 or #counts[1] > 2 then
    local cells = {}
    for _, line in ipairs(counts) do
      list.append(cells, line)
    end
    return core.simulate_fisher(core.vector(cells), #counts, DRAWS), DRAWS
  end
  local seen, upper, lower = counts[1][1], counts[1][1] + counts[1][2], counts[2][1] + counts[2][2]
  local left = seen + counts[2][1]
  local low, high = math.max(0, left - lower), math.min(upper, left)
  local logs, peak, tail, whole = { [low] = 0 }, 0, 0, 0
  for k = low + 1, high do
    logs[k] = logs[k - 1] + math.log((upper - k + 1) * (left - k + 1) / (k * (lower - left + k)))
    peak = math.max(peak, logs[k])
  end
  for k = low, high do
    local chance = math.exp(logs[k] - peak)
    tail, whole = tail + (logs[k] <= logs[seen] + 1e-7 and chance or 0), whole + chance
  end
  return tail / whole
end

return balance
