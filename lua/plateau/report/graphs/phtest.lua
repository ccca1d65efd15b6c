-- Each log hazard ratio over time, beside the model's constant one.

local captions = require "plateau.data.captions"
local list = require "plateau.base.list"

local phtest = {}

local MOST_PANELS = 12

---@param test plateau.Phtest
---@return string[]
function phtest.kinds(test)
  return { test.drifts[1] and "phtest" }
end

---@param test plateau.Phtest
---@return plateau.Figure
function phtest.draw(test)
  local panels = list.map(list.first(test.drifts, MOST_PANELS), function(drift)
    return {
      title = captions.term(test.labels, drift.term),
      x = { label = test.time_caption, min = 0 },
      y = { label = test.cure and "Log hazard ratio if not cured" or "Log hazard ratio" },
      series = {
        { style = "band", x = drift.time, low = drift.lower, high = drift.upper, group = 1 },
        { style = "line", x = drift.time, y = drift.value, group = 1 },
        { style = "points", x = drift.time, y = drift.value, group = 1 },
      },
      rules = { { y = drift.estimate } },
    }
  end)
  return { panels = panels, columns = math.min(#panels, #panels == 4 and 2 or 3), width = 3.3, height = 2.8 }
end

return phtest
