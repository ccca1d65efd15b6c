-- The shared cohorts, and small ones drawn from a known model.
local core = require "plateau.core"
local plateau = require "plateau"
local support = require "support"

local cohorts = {}

function cohorts.colon(scale)
  local d = plateau.read(support.shared "data/trials/colon.csv")
  return d:stset { time = "time", event = "status", scale = scale or 365.25 }
end

function cohorts.aml()
  return plateau.read(support.shared "data/aml/train.csv"):stset { time = "cryr", event = "relapse.death" }
end

-- A frame from { name = array }, whose outcome is the columns t and d.
function cohorts.of(columns)
  local names, sources = require("plateau.base.list").keys(columns), {}
  for j, name in ipairs(names) do
    sources[j] = columns[name]
  end
  return plateau.frame(names, sources):stset { time = "t", event = "d" }
end

-- Columns t, d, x and z. x lowers the chance of cure and z hastens the event; the latency is Weibull with rate 1.
function cohorts.draw(settings)
  local n, seed, shape = settings.n or 300, settings.seed or 1, settings.shape or 1.3
  local normal, uniform = core.normal(2 * n, seed), core.uniform(3 * n, core.derive_seed(seed, "outcome"))
  local columns = { t = {}, d = {}, x = {}, z = {} }
  for i = 1, n do
    local x, z = normal[i], normal[n + i]
    local susceptible = uniform[i] < 1 / (1 + math.exp(-(settings.intercept or 0.5) - x))
    local failure = susceptible and (-math.log(uniform[n + i]) / math.exp(0.5 * z)) ^ (1 / shape) or math.huge
    local censoring = ((settings.follow_up or 20) * uniform[2 * n + i]) ^ (1 / shape)
    columns.t[i], columns.d[i] = math.min(failure, censoring), failure < censoring and 1 or 0
    columns.x[i], columns.z[i] = x, z
  end
  return columns
end

return cohorts
