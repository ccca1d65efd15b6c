local list = require "plateau.base.list"
local text = require "plateau.base.text"

local SCALES =
  { km = "one minus the Kaplan-Meier curve", identity = "time", log = "the log of time", rank = "the rank of time" }

---@param test plateau.Phtest
---@return string
return function(test)
  local chi2, df, p = test.table:column "chi2", test.table:column "df", test.table:column "p"
  local rows = list.map(test.table:column "term", function(term, j)
    return { term, text.fixed(chi2[j], 2), text.number(df[j]), text.p_value(p[j]) }
  end)
  rows[#rows + 1] = { "All together", text.fixed(test.global.chi2, 2), test.global.df, text.p_value(test.global.p) }
  local key = "A small p says that a hazard ratio changes with time. Then stratify on the variable, or let its effect "
    .. "differ between periods made by stsplit."
  local rough = " The test counts the rows as independent and the weights as counts, so for this model it is a guide."
  return table.concat({
    "Score tests of proportional hazards, against a drift with " .. SCALES[test.transform],
    text.table({ "", "chi2", "df", "p" }, rows),
    text.wrap(key .. (test.robust and rough or "")),
  }, "\n\n")
end
