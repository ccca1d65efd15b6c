local cohorts = require "support.cohorts"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "support"

local it_shared = support.needs_shared(it, pending)

-- x acts on incidence, z on latency, and g1 to g20 on neither.
local function with_noise(settings)
  local columns = cohorts.draw(settings)
  for j = 1, 20 do
    columns["g" .. j] = core.array(core.normal(#columns.t, 100 + j))
  end
  return columns
end

local function row_of(found, name)
  local row, record = list.positions(found.table:column "name")[name], {}
  for _, field in ipairs(found.table:names()) do
    record[field] = found.table:column(field)[row]
  end
  return record
end

describe("scan", function()
  local columns = with_noise { n = 1000 }
  local d = cohorts.of(columns)
  local found = plateau.scan(d, { candidates = "x z g*", fdr = 0.01 })

  it("finds each gene in its own part", function()
    assert.same({ { "x", "z" }, { "x" }, { "z" } }, { found.any, found.incidence, found.latency })
    assert.equal(22, found.table:nrow())
    assert.matches("Latency: 1 gene", tostring(found))
  end)

  it("gives the findings effects whose intervals hold the truth", function()
    local x, z = row_of(found, "x"), row_of(found, "z")
    assert.is_true(x.or_incidence_lower < math.exp(1) and math.exp(1) < x.or_incidence_upper)
    assert.is_true(z.hr_latency_lower < math.exp(0.5) and math.exp(0.5) < z.hr_latency_upper)
    assert.is_true(x.hr_latency_lower < 1 and 1 < x.hr_latency_upper and x.hr_lower > 1)
    support.near(0 / 0, row_of(found, "g1").hr, 0)
  end)

  it("gives a marker the hazard ratio and the error of its own Cox model, with weights or without", function()
    local marked = d:generate("m", "x > 0.8"):generate("w", "1 + (g2 > 0)")
    for _, data in ipairs { marked, marked:stset(options.merge(d.outcome, { weight = "w" })) } do
      local own = row_of(plateau.scan(data, { candidates = "m g1", latency = "z" }), "m")
      local cox = plateau.fit(data, { model = "cox", cure = false, latency = "z m" })
      support.near({ cox:coef("latency").m, cox:se("latency").m }, { math.log(own.hr), own.hr_se }, 1e-6)
    end
  end)

  it("is not moved by a transform or a wild value that keeps the ranks", function()
    local largest = math.max(table.unpack(columns.x))
    local changed = d:replace("x", ("cond(x >= %.17g, 1e300, exp(9 * x))"):format(largest))
    support.near(row_of(found, "x").z_any, row_of(plateau.scan(changed, { candidates = "x" }), "x").z_any, 1e-9)
  end)

  it("does not find a gene that only follows a forced-in variable", function()
    local with_proxy = d:generate("proxy", "x + 0.5 * g1")
    assert.same({ "proxy" }, plateau.scan(with_proxy, { candidates = "proxy" }).any)
    assert.same({}, plateau.scan(with_proxy, { candidates = "proxy", incidence = "x" }).any)
  end)

  it("withholds the parts without a plateau, and says why", function()
    local uncured = plateau.scan(cohorts.of(with_noise { intercept = 30, follow_up = 3 }), { candidates = "z g*" })
    assert.same({ { "z" }, {}, {} }, { uncured.any, uncured.incidence, uncured.latency })
    assert.is_false(uncured.parts.supported)
    assert.matches("not told apart", tostring(uncured))
  end)

  it("tests any effect when every patient has the event", function()
    assert.equal("z", plateau.scan(d:keep_if "d == 1", { candidates = "z g*" }).any[1])
  end)

  it("gives a rare mutation the tail that counting gives", function()
    -- With equal times only the events count, so the carriers' events are hypergeometric.
    local n, events, carriers, hits = 400, 30, 10, 7
    local function choose(whole, part)
      return part == 0 and 1 or whole / part * choose(whole - 1, part - 1)
    end
    local mid_p = 0
    for k = hits, carriers do
      mid_p = mid_p
        + (k == hits and 0.5 or 1) * choose(events, k) * choose(n - events, carriers - k) / choose(n, carriers)
    end
    local made = { t = {}, d = {}, mutated = {} }
    for i = 1, n do
      made.d[i], made.t[i] = i <= events and 1 or 0, i <= events and 1 or 2
      made.mutated[i] = (i <= hits or i > n - carriers + hits) and 1 or 0
    end
    local z = row_of(plateau.scan(cohorts.of(made), { candidates = "mutated" }), "mutated").z_any
    -- The normal law would be off by a factor of ten million.
    support.near(math.log(mid_p), math.log(core.normal_cdf(-z)), math.log(2))
  end)

  it("does not find a gene that only follows the background mortality", function()
    local aged = d:generate("rate", "0.1 * exp(g1)"):generate("other", "-log(runiform(3)) / rate")
    aged = aged:replace("d", "d | other < t"):replace("t", "min(t, other)")
    assert.same({ "g1" }, plateau.scan(aged, { candidates = "g1" }).any)
    local net = plateau.scan(aged:stset { time = "t", event = "d", background = "rate" }, { candidates = "g1 x" })
    assert.same({ { "x" }, { "x" } }, { net.any, net.incidence })
  end)

  it("does not find a gene that only follows the gaps between visits", function()
    local seen = d:generate("gap", "cond(g1 > 0, 1.5, 0.1)"):replace("t", "ceil(t / gap) * gap")
    assert.same({ "g1" }, plateau.scan(seen, { candidates = "g1" }).latency)
    seen = seen:generate("from", "t - d * gap"):generate("to", "cond(d, t, .)"):stset { left = "from", right = "to" }
    assert.same({ "z" }, plateau.scan(seen, { candidates = "g1 z" }).latency)
  end)

  it("gives the same when patients are cut into several rows", function()
    local whole = d:generate("id", "_n"):stset { time = "t", event = "d", id = "id" }
    local cut, spec = plateau.stsplit(whole, { at = { 0.5, 2 } }), { candidates = "x g*", latency = "z", cure = false }
    local one, several = plateau.scan(whole, spec), plateau.scan(cut, spec)
    assert.same({ 1000, true }, { several.n, cut.size > 2000 })
    for _, name in ipairs { "p_any", "z_any", "hr", "hr_se" } do
      support.near(row_of(one, "x")[name], row_of(several, "x")[name], 1e-6)
    end
    assert.matches("FDR", plateau.graph(plateau.discover(cut:generate("g21", "x"), spec), { kind = "volcano" }))
    support.raises(function()
      plateau.scan(cut:generate("row", "_n"), { candidates = "row" })
    end, "'row' changes between")
  end)

  it("names what it cannot test", function()
    local flat = d:generate("flat", "1")
    assert.matches("flat", plateau.scan(flat, { candidates = "flat x" }).warnings[1])
    support.raises(function()
      plateau.scan(flat, { candidates = "flat" })
    end, "no candidate can be tested")
    support.raises(function()
      plateau.scan(d:replace("d", "d * (t < 0.01)"), { candidates = "g*" })
    end, "too few to test genes")
  end)

  it_shared("keeps the incidence list of a cohort with three very late relapses", function()
    assert.is_true(#plateau.scan(cohorts.aml(), { candidates = "ENSG*" }).incidence > 30)
  end)

  it_shared("gives the same answer with and without one late event", function()
    local colon =
      plateau.read(support.shared "data/cohorts/colon_moffitt.csv.gz"):stset { time = "time", event = "event" }
    local with = plateau.scan(colon, { candidates = "g_A*" })
    local without = plateau.scan(colon:replace("event", "event * (time < 10)"), { candidates = "g_A*" })
    assert.equal(with.events - 1, without.events)
    assert.same(with.parts, without.parts)
  end)
end)
