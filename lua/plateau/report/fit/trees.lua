-- A forest or boosted trees as text: what they found, the forced-in terms, and each part's most important genes.

local learned = require "plateau.report.wording.learned"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local TITLES = { incidence = "Incidence: odds of not being cured", latency = "Latency: hazard if not cured" }

---@param fit plateau.Fit
---@param part plateau.Part
---@return string
local function part_table(fit, part)
  local own, slopes, rows = (fit.details or {}).trees[part], fit:coef(part), {}
  for _, term in ipairs(fit.terms[part]) do
    rows[#rows + 1] = term.forced and { term.name .. " (forced in)", text.number(slopes[term.name] or 0), "" } or nil
  end
  for _, gene in ipairs(learned.important(fit, part)) do
    rows[#rows + 1] = { gene.name, "", text.fixed(gene.percent, 1) }
  end
  local title = ("%s (%s on %d of %s)"):format(
    fit.cure and TITLES[part] or "Hazard",
    text.count(own.count, "tree"),
    #own.names,
    text.count(fit.offered[part], "candidate")
  )
  return rows[1] and title .. "\n" .. text.table({ "Term", "Coefficient", "Importance (%)" }, rows) or title
end

---@param fit plateau.Fit
---@return string
return function(fit)
  local facts = list.concat({ fit.cure and ("Mean predicted cure fraction %.3f."):format(fit.cure_fraction) or nil }, {
    "Importance is a gene's share of what the splits gained, and noise gets some too: cureselect (plateau.select in "
      .. "Lua) with this method controls the false discovery rate.",
  })
  local sections = { text.wrap(learned.found(fit)), fit.cure and part_table(fit, "incidence") or nil }
  return table.concat(
    list.append(sections, { part_table(fit, "latency"), text.wrap(table.concat(facts, " ")) }),
    "\n\n"
  )
end
