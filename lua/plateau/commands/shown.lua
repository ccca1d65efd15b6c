-- Results for what a command shows when no function of the library gives one, so that `export results` finds it.

local result = require "plateau.base.result"

local shown = {}

local Cells, Several = result.class "cells", result.class "several"

---@param title string
---@param source plateau.Table
---@param numbers? plateau.Frame the same with every digit
---@return table
function shown.cells(title, source, numbers)
  return setmetatable({ title = title, cells = source, table = numbers }, Cells)
end

---@param results table[]
---@param headings? string[] one for each
---@return table
function shown.several(results, headings)
  return setmetatable({ results = results, headings = headings or {} }, Several)
end

---@param found table a result
---@return string
function shown.name(found)
  return found.kind == "several" and shown.name(found.results[1])
    or found.kind == "cells" and found.title:lower()
    or found.kind
end

local NO_RESULTS = { frame = true, listing = true, written = true }

---Patients' rows are never a result, though `generate`, `list` and their like give them.
---@param value any
---@return boolean
function shown.is_result(value)
  local kind = result.kind(value)
  return kind ~= nil and not NO_RESULTS[kind]
end

return shown
