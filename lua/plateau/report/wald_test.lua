-- A Wald test as text.

local captions = require "plateau.data.captions"
local effects = require "plateau.report.wording.effects"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@param test plateau.WaldTest
---@return string
return function(test)
  local rows = list.map(test.constraints, function(constraint)
    local part, name = constraint:match "^%[(%l+)%]([^[]*)$"
    local caption = text.journal and effects.PARTS[part] and captions.term(test.labels, name)
    return { (caption and ("%s, %s"):format(caption, part) or constraint) .. " = 0" }
  end)
  local blocks = { "Wald test\n" .. text.table({ "Hypothesis" }, rows), effects.test(test) }
  return table.concat(list.append(blocks, text.warnings(test.warnings)), "\n\n")
end
