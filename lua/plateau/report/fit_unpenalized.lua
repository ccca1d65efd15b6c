-- The estimates of an unpenalized model, laid out as Stata does, with the direction of each sign in words.

local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local sentences = require "plateau.report.estimates"
local text = require "plateau.report.text"

---@param line plateau.Estimated
---@return string[]
local function cells(line)
  if line.status ~= "estimated" then
    return { line.term, "(" .. line.status .. ")" }
  end
  return {
    line.term,
    text.number(line.coefficient, 5),
    text.number(line.se, 5),
    line.z and text.fixed(line.z, 2) or "",
    line.p and text.p_value(line.p) or "",
    table.unpack(sentences.ratio_cells(line)),
  }
end

---One table, so that the parts' columns line up.
---@param fit plateau.Fit
---@return string?
local function all_parts(fit)
  local rows, current = {}, nil
  for _, line in ipairs(inference.lines(fit)) do
    if line.part ~= current then
      local title, ratio = sentences.part(fit, line.part)
      local z, p = table.unpack(line.part == "baseline" and { "", "" } or { "z", "P>|z|" })
      list.append(rows, { "", title, { "", "Coef.", "Std. err.", z, p, ratio, "[95% conf.", "interval]" }, "-" })
      current = line.part
    end
    rows[#rows + 1] = cells(line)
  end
  return current and rows[2] .. "\n" .. text.table(rows[3], table.move(rows, 5, #rows, 1, {}))
end

---@param fit plateau.Fit
---@return string
return function(fit)
  local sections = { text.wrap(sentences.fit_statistics(fit)), all_parts(fit) }
  if fit.cure then
    sections[#sections + 1] = table.concat(list.map(sentences.cure_fractions(fit), text.plain), "\n")
  end
  return table.concat(sections, "\n\n")
end
