-- The benchmarks' simulated inputs, which are written once and kept.
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local vector = require "plateau.data.vector"

local cohorts = {}

cohorts.SIZES = {
  small = { 500, 200 },
  tall = { 100000, 10 },
  taller = { 1000000, 10 },
  wide = { 450, 20000 },
  flat = { 100, 20000 },
  flatter = { 100, 200000 },
}

local function kept(path, make)
  local existing <close> = io.open(path)
  if not existing then
    make():write(path)
  end
  return path
end

-- Candidates rounded as expression tables are. Many of them have ten factors and correlated blocks.
local function simulated(n, p)
  local design = p > 10 and { factors = 10, correlation = 0.5, amplitude = 1.4 } or { signals = 3, block_size = 5 }
  design.n, design.p, design.forced = n, p, 0
  local d = plateau.simulate(design)
  return plateau.frame(
    d.order,
    list.map(d:vectors(d.order), function(values, j)
      return j <= 2 and values or vector.of({ "round", values, 1e-4 }, n)
    end)
  )
end

-- time, event, x1, x2...
function cohorts.genes(folder, n, p)
  return kept(("%s/%dx%d.csv"):format(folder, n, p), function()
    return simulated(n, p)
  end)
end

local function identified(d, seed)
  return d:generate("id", core.permutation(d.size, seed)):generate("code", '"P" + string(id, "%08.0f")')
end

-- The same with two keys in random order, an arm, 100 sites, and families of about ten.
function cohorts.patients(folder, name)
  local n, p = table.unpack(cohorts.SIZES[name])
  return kept(("%s/%s.csv"):format(folder, name), function()
    return identified(simulated(n, p), 1)
      :generate("arm", 'cond(runiform(1) < 0.5, "control", "treated")')
      :generate("site", '"site " + string(ceil(100 * runiform(2)))')
      :generate("family", ("ceil(%d * runiform(3))"):format(n // 10))
  end)
end

-- Two more variables for those patients, in another order.
function cohorts.other(folder, name)
  return kept(("%s/%s_other.csv"):format(folder, name), function()
    local d = plateau.frame({ "a" }, { core.uniform(cohorts.SIZES[name][1], 4) })
    return identified(d, 2):replace("a", "round(a, 1e-4)"):generate("b", "mod(id, 7)")
  end)
end

return cohorts
