-- Genes that act through curves, thresholds and products: x1 to x6 on incidence, and x7 to x12 on latency.
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local function effect(x)
  local curves = math.abs(x[1]) + math.cos(2 * x[2]) * 0.8 + (math.abs(x[3]) < 0.7 and 1 or 0) + (x[4] > 0 and 0.8 or 0)
  return curves + x[4] * x[5] * 0.7 + math.max(0, x[5]) * math.max(0, x[6]) * 1.2 - 2
end

return function(n, p, seed)
  local names = list.map(list.range(p), function(j)
    return "x" .. j
  end)
  local genes = list.map(names, function(name)
    return core.normal(n, core.derive_seed(seed, name))
  end)
  local uniform, time, event = core.uniform(3 * n, core.derive_seed(seed, "outcome")), {}, {}
  for i = 1, n do
    local x = list.pluck(list.first(genes, 12), i)
    local susceptible = uniform[i] < 1 / (1 + math.exp(-0.7 - 1.5 * effect(x)))
    local failure = susceptible and -math.log(uniform[n + i]) / math.exp(effect { table.unpack(x, 7) }) or math.huge
    local censoring = 20 * uniform[2 * n + i]
    time[i], event[i] = math.min(failure, censoring), failure < censoring and 1 or 0
  end
  local d = plateau.frame(list.concat({ "time", "event" }, names), list.concat({ time, event }, genes))
  local signals = { incidence = list.first(names, 6), latency = table.move(names, 7, 12, 1, {}) }
  return d:stset { time = "time", event = "event" }, signals
end
