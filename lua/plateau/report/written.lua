-- What plateau.write did.

local text = require "plateau.base.text"

---@param written plateau.Written
---@return string
return function(written)
  local size = text.count(written.rows, "row") .. " and " .. text.count(written.variables, "variable")
  local lines = { text.plain(("Wrote %s to %s."):format(size, written.path)) }
  for _, note in ipairs(written.notes) do
    lines[#lines + 1] = text.wrap(note, "  ")
  end
  return table.concat(lines, "\n")
end
