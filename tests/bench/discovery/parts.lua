-- The scan's FDR by part at target 0.1, on independent genes. A gene in the wrong part is false.
local common = require "tests.bench.discovery.common"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local function only(part, count)
  return options.merge({ incidence = 0, latency = 0 }, { [part] = count })
end

local CELLS = {
  { "10 genes in each part", {} },
  { "the same at amplitude 1", { amplitude = 1 } },
  { "follow-up to 8", { follow_up = 8 } },
  { "follow-up to 3", { follow_up = 3 } },
  { "10 in latency alone", { signals = only("latency", 10) } },
  { "the same, follow-up to 8", { signals = only("latency", 10), follow_up = 8 } },
  { "the same, follow-up to 3", { signals = only("latency", 10), follow_up = 3 } },
  { "2 strong in latency, follow-up to 3", { signals = only("latency", 2), amplitude = 2, follow_up = 3 } },
  { "10 in incidence alone", { signals = only("incidence", 10) } },
  { "the same, follow-up to 2", { signals = only("incidence", 10), follow_up = 2 } },
  { "generalized gamma latency", { distribution = "gengamma" } },
  { "log-normal latency", { distribution = "gengamma", q = 0.001 } },
  {
    "log-normal, latency alone, follow-up to 8",
    { distribution = "gengamma", q = 0.001, signals = only("latency", 5), follow_up = 8 },
  },
  { "1,500 patients, latency alone, follow-up to 8", { n = 1500, signals = only("latency", 10), follow_up = 8 } },
  { "1,500 patients, incidence alone", { n = 1500, signals = only("incidence", 10), follow_up = 4 } },
}

common.header("Signals", "Parts given", "FDR, any", "Incidence", "Latency", "Power, any", "Incidence", "Latency")
for _, cell in ipairs(CELLS) do
  if common.wanted(cell[1]) then
    local mean = common.repeated(300, function(seed)
      local d, truth = plateau.simulate(
        options.merge({ p = 200, correlation = 0, amplitude = 1.4, seed = seed, threads = 1 }, cell[2])
      )
      local found = plateau.scan(d, { candidates = "x*", incidence = "z*", fdr = 0.1, threads = 1 })
      local signals = list.unique(list.concat(truth.signals.incidence, truth.signals.latency))
      local false_ones = #list.without(found.any, signals)
      return options.merge(truth:discoveries(found), {
        given = found.parts.supported,
        fdp = false_ones / math.max(1, #found.any),
        power = (#found.any - false_ones) / #signals,
      })
    end)
    common.row(
      cell[1],
      mean "given",
      mean("fdp", true),
      mean("incidence_fdp", true),
      mean("latency_fdp", true),
      mean "power",
      mean "incidence_power",
      mean "latency_power"
    )
  end
end
