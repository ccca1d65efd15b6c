local captions = require "plateau.data.captions"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local KEY = "Expected events are the sum of the Cox-Snell residuals. If the model is right, the cumulative hazard of "
  .. "those residuals follows the diagonal."

---@param found plateau.Gof
---@return string
return function(found)
  local size, observed, expected =
    found.table:column "rows", found.table:column "observed", found.table:column "expected"
  local rows = list.map(found.table:column "group", function(group, g)
    local ratio = text.fixed(observed[g] / expected[g], 2)
    return { group, text.number(size[g]), text.number(observed[g]), text.fixed(expected[g], 1), ratio }
  end)
  return table.concat({
    "Events observed, and expected by the model",
    text.table(
      { found.by and captions.term(found.labels, found.by) or "", "Rows", "Observed", "Expected", "Ratio" },
      rows
    ),
    text.wrap(table.concat(list.concat({ KEY }, found.notes), " ")),
  }, "\n\n")
end
