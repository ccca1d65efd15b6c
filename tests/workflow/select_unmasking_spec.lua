local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"
local unmasking = require "plateau.workflow.select.unmasking"

-- Each fit is an importance for the real copy and two knockoffs of each gene. The last fit repeats.
local function refine(fits)
  local genes = list.range(#fits[1])
  local function evidence_of(fit)
    local real = core.vector(list.pluck(fit, 1))
    return { importance = core.vector(list.concat(table.unpack(fit))), effect = real, probability = real }
  end
  local evidence, masked_in = evidence_of(fits[1]), {}
  unmasking.refine({ units = #genes, unit_of = genes }, evidence, function(masked)
    masked_in[#masked_in + 1] = list.keys(masked)
    return evidence_of(fits[math.min(#masked_in + 1, #fits)])
  end)
  return evidence, masked_in
end

describe("unmasking", function()
  it("keeps a gene masked while it clears each bar, whichever copy leads", function()
    local fit = { { 0.9, 0, 0 }, { 0, 0.4, 0 }, { 0.2, 0, 0 }, { 0, 0, 0.1 }, { 0.03, 0, 0 }, { 0.4, 0.4, 0 } }
    local evidence, masked_in = refine { fit }
    assert.same({ { 1, 2, 3, 4 }, { 1, 2, 3 }, { 1, 2 } }, masked_in)
    support.near({ 0.9, -0.4, 0.2, -0.1, 0.03, 0 }, evidence.w, 1e-12)
  end)

  it("never changes a sign, and ranks a gene above those unmasked before it", function()
    local evidence = refine {
      { { 0.5, 0, 0 }, { 0, 0.5, 0 }, { 0.049, 0, 0 }, { 0.06, 0, 0 } },
      { { 0, 0.9, 0 }, { 0.2, 0.1, 0 }, { 1, 0, 0 }, { 0.7, 0, 0 } },
    }
    support.near({ 0.05, -0.05, 0.049, 0.7 }, evidence.w, 1e-5)
    assert.is_true(-evidence.w[2] > evidence.w[1] and evidence.w[1] > 0.05)
    assert.same({ 0, 0.2, 0.049, 0.7 }, core.array(evidence.probability))
  end)

  it("fits no more when nothing leads", function()
    assert.same({}, select(2, refine { { { 0.01, 0, 0 }, { 0, 0, 0 } } }))
  end)

  it("leaves a null gene one chance in six of leading the default's incidence list", function()
    local ahead, behind = 0, 0
    for seed = 1, 30 do
      local d, truth = plateau.simulate { n = 120, p = 60, signals = 3, amplitude = 2, correlation = 0.5, seed = seed }
      local spec = { incidence = "z*", latency = "z*", candidates = "x*", rounds = 20, threads = 1 }
      local found = plateau.select(d, options.merge(spec, { seed = seed })).table
      local signal = list.positions(list.concat(truth.signals.incidence, truth.signals.latency))
      local names = found:column "name"
      for row, w in ipairs(found:column "w_incidence") do
        if math.abs(w) > unmasking.BARS[1] and not signal[names[row]] then
          ahead, behind = ahead + (w > 0 and 1 or 0), behind + (w < 0 and 1 or 0)
        end
      end
    end
    local count = ahead + behind
    assert.is_true(count > 150, count)
    support.near(1 / 6, ahead / count, 3 * math.sqrt(5 / 36 / count))
  end)
end)
