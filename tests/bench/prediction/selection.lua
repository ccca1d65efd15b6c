-- The false discovery rate and power of `select` with trees, at a target of 0.2. A gene in the wrong part is false.
--   build/plateau tests/bench/prediction/selection.lua [PATTERN] [REPLICATES]
package.path = "./?.lua;" .. package.path

local forecast = require "plateau.model.evaluation.forecast"
local list = require "plateau.base.list"
local nonlinear = require "tests.support.nonlinear"
local plateau = require "plateau"
local text = require "plateau.base.text"

local PATTERN, REPLICATES = arg[1] or ".", math.tointeger(tonumber(arg[2] or "30"))
local LISTS = { "incidence", "latency", "any" }

local function linear(follow_up)
  return function(seed)
    local d, truth = plateau.simulate {
      p = 60,
      block_size = 6,
      signals = 10,
      amplitude = 1.4,
      forced = 0,
      follow_up = follow_up,
      seed = seed,
    }
    return d, truth.signals
  end
end

local CELLS = {
  {
    "nonlinear",
    "default forest boost",
    function(seed)
      return nonlinear(800, 50, seed)
    end,
  },
  { "linear", "default forest boost", linear(20) },
  { "linear, short follow-up", "default forest boost", linear(2) },
}

local rows = {}
for _, cell in ipairs(CELLS) do
  for k, method in ipairs(cell[1]:find(PATTERN) and list.words(cell[2]) or {}) do
    local found = {}
    for seed = 1, REPLICATES do
      local d, signals = cell[3](seed)
      local spec = { candidates = "x*", method = method ~= "default" and method or nil, seed = seed, threads = 1 }
      local chosen, truth =
        plateau.select(d, spec), { any = list.unique(list.concat(signals.incidence, signals.latency)) }
      found[seed] = list.map(LISTS, function(name)
        local real = truth[name] or signals[name]
        local wrong = #list.without(chosen[name], real)
        return { fdr = wrong / math.max(1, #chosen[name]), power = (#chosen[name] - wrong) / #real }
      end)
    end
    local row = { k == 1 and cell[1] or "", method }
    for j in ipairs(LISTS) do
      local fdr, power =
        forecast.spread(list.pluck(list.pluck(found, j), "fdr")),
        forecast.spread(list.pluck(list.pluck(found, j), "power"))
      list.append(row, { ("%.3f (%.3f)"):format(fdr.mean, fdr.sd / math.sqrt(REPLICATES)), text.fixed(power.mean, 2) })
    end
    rows[#rows + 1] = row
  end
end
local header =
  { "Design", "Method", "Incidence FDR (SE)", "Power", "Latency FDR (SE)", "Power", "Any FDR (SE)", "Power" }
print(text.table(header, rows, "llrrrrrr"))
