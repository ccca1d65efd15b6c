-- The scan's FDR at target 0.1 under each kind of outcome. Four genes act on incidence and four on latency. Thirty
-- without effect, ten of them mutations, follow a trait that decides each patient's entry, sampling or other hazards.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local vector = require "plateau.data.vector"

local PATIENTS, GENES = 600, 100
local NAMES = list.map(list.range(GENES), function(j)
  return "g" .. j
end)
local TRUE = { any = list.first(NAMES, 8), incidence = list.first(NAMES, 4), latency = { table.unpack(NAMES, 5, 8) } }

local function censored(failure, last)
  return { time = math.min(failure, last), event = failure <= last and 1 or 0 }
end

-- Each turns a patient's time of failure, end of follow-up, trait and uniform number into a row, or into none.
local CELLS = {
  { "right-censored", {}, censored },
  {
    "late entry",
    { entry = "entry" },
    function(failure, last, trait, uniform)
      local entry = 0.6 * uniform * math.exp(0.8 * trait)
      return entry < math.min(failure, last) and options.merge(censored(failure, last), { entry = entry }) or nil
    end,
  },
  {
    "background mortality",
    { background = "rate" },
    function(failure, last, trait, uniform)
      local rate = 0.04 * math.exp(0.9 * trait)
      return options.merge(censored(math.min(failure, -math.log(uniform) / rate), last), { rate = rate })
    end,
  },
  {
    "competing risks",
    { event_values = 1, competing_values = 2 },
    function(failure, last, trait, uniform)
      local other = -math.log(uniform) / (0.06 * math.exp(0.9 * trait))
      return other < math.min(failure, last) and { time = other, event = 2 } or censored(failure, last)
    end,
  },
  {
    "sampling weights",
    { weight = "weight" },
    function(failure, last, trait, uniform)
      local chance = failure <= last and 1 or trait > 0.5 and 0.25 or 0.8
      return uniform < chance and options.merge(censored(failure, last), { weight = 1 / chance }) or nil
    end,
  },
  {
    "intervals between visits",
    { left = "left", right = "right" },
    function(failure, last, trait, uniform)
      local gap = (0.5 + uniform) * (trait > 0.5 and 1 or 0.3)
      local visit = math.ceil(math.min(failure, last) / gap) * gap
      return failure <= visit and { left = visit - gap, right = visit } or { left = visit, right = 0 / 0 }
    end,
  },
  {
    "yearly visits, undeclared",
    {},
    function(failure, last)
      return censored(math.max(1, math.ceil(math.min(failure, 99))), math.ceil(last))
    end,
  },
  {
    "times rounded to years",
    {},
    function(failure, last)
      local row = censored(failure, last)
      return options.merge(row, { time = math.floor(row.time + 0.5) })
    end,
  },
}

local function cohort(seed, declared, observe)
  local trait = core.normal(PATIENTS, core.derive_seed(seed, "trait"))
  local genes = list.map(NAMES, function(_, j)
    local own = core.normal(PATIENTS, core.derive_seed(seed, j))
    local follows = { "add", own, trait }
    return vector.of(j <= 8 and own or j <= 28 and follows or j <= 38 and { "above", follows, 1.8 } or own, PATIENTS)
  end)
  local incidence = core.combine(list.first(genes, 4), PATIENTS, core.vector { 0.5, 0.5, -0.5, -0.5 }, nil, 0.4)
  local latency = core.combine({ table.unpack(genes, 5, 8) }, PATIENTS, core.vector { 0.3, 0.3, -0.3, -0.3 })
  local uniform, rows, records = core.uniform(4 * PATIENTS, core.derive_seed(seed, "outcome")), {}, {}
  for i = 1, PATIENTS do
    local failure = uniform[4 * i] < 1 / (1 + math.exp(-incidence[i]))
      and 1.5 * (-math.log(uniform[4 * i - 1]) / math.exp(latency[i])) ^ (1 / 1.3)
    local record = observe(failure or math.huge, 3 + 9 * uniform[4 * i - 2], trait[i], uniform[4 * i - 3])
    rows[#rows + 1], records[#records + 1] = record and i, record
  end
  local d = frame.from_records(list.keys(records[1]), records)
  local plain = declared.left and {} or { time = "time", event = "event" }
  return common.with(d, NAMES, core.gather(genes, PATIENTS, rows)):stset(options.merge(plain, declared))
end

common.header("Outcome", "Parts given", "FDR, any", "Incidence", "Latency", "Power, any", "Incidence", "Latency")
for _, cell in ipairs(CELLS) do
  if common.wanted(cell[1]) then
    local mean = common.repeated(300, function(seed)
      local found = plateau.scan(cohort(seed, cell[2], cell[3]), { candidates = NAMES, fdr = 0.1, threads = 1 })
      local measured = { given = found.parts.supported }
      for name, real in pairs(TRUE) do
        local wrong = #list.without(found[name], real)
        measured[name], measured[name .. " power"] = wrong / math.max(1, #found[name]), (#found[name] - wrong) / #real
      end
      return measured
    end)
    local rates = { mean("any", true), mean("incidence", true), mean("latency", true) }
    local powers = { mean "any power", mean "incidence power", mean "latency power" }
    common.row(cell[1], mean "given", table.unpack(list.concat(rates, powers)))
  end
end

-- Twenty genes without effect hasten a treatment, which halves the hazard. Four others act on the hazard.
if common.wanted "a treatment that starts later" then
  local mean = common.repeated(300, function(seed)
    local trait, uniform = core.normal(PATIENTS, seed), core.uniform(3 * PATIENTS, core.derive_seed(seed, "outcome"))
    local genes = list.map(NAMES, function(_, j)
      local own = core.normal(PATIENTS, core.derive_seed(seed, j))
      return vector.of(j > 8 and j <= 28 and { "add", own, trait } or own, PATIENTS)
    end)
    local risk = core.combine(list.first(genes, 4), PATIENTS, core.vector { 0.2, 0.2, -0.2, -0.2 })
    local rows, records = {}, {}
    for i = 1, PATIENTS do
      local start, last = -2 * math.log(uniform[3 * i]) / math.exp(trait[i]), 3 + 9 * uniform[3 * i - 1]
      local failure = -4 * math.log(uniform[3 * i - 2]) / math.exp(risk[i])
      failure = failure > start and start + 2 * (failure - start) or failure
      local spells = { options.merge(censored(failure, math.min(start, last)), { id = i, entry = 0, treated = 0 }) }
      spells[2] = start < math.min(failure, last)
          and options.merge(censored(failure, last), { id = i, entry = start, treated = 1 })
        or nil
      list.append(rows, list.first({ i, i }, #spells))
      list.append(records, spells)
    end
    local d = common.with(frame.from_records(list.keys(records[1]), records), NAMES, core.gather(genes, PATIENTS, rows))
    d = d:stset { time = "time", event = "event", entry = "entry", id = "id" }
    local found = plateau.scan(d, { candidates = NAMES, latency = "treated", fdr = 0.1, threads = 1 }).any
    local wrong = #list.without(found, TRUE.incidence)
    return { any = wrong / math.max(1, #found), power = (#found - wrong) / 4 }
  end)
  common.row("a treatment that starts later", "0.000", mean("any", true), ".", ".", mean "power", ".", ".")
end
