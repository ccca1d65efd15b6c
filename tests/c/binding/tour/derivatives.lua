local core = require "plateau.core"

local vector = core.vector
core.derivatives {
  problem = {
    outcome = { time = vector { 1, 2, 3, 4, 5, 9 }, event = vector { 1, 1, 0, 1, 0, 0 } },
    latency = { forced = { vector { 1, 0, -1, 1, 0, 0.5 } } },
  },
  model = { law = "extreme", baseline = "loglinear", cure = "mixture" },
  start = vector { 0.5, 0.1, -1, 0 },
}
