-- Works out from a text table's first records its delimiter, its header and its decimal mark.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local spellings = require "plateau.io.spellings"

local layout = {}

---@class plateau.TextLayout
---@field delimiter string
---@field header plateau.Record the names, or without any the first row; only its first cells are here
---@field rows plateau.Record[] a sample of what follows
---@field width integer the usual number of cells in a row
---@field titles integer records above the header
---@field nameless boolean the header seems to be a row of data
---@field score number

---In order of preference: a comma is the likeliest to stand inside a cell.
local DELIMITERS = { "\t", ";", "|", ",", " " }
local SAMPLE = { records = 400, bytes = 1 << 18, cells = 40 }

---@param record plateau.Record
local function is_comment(record)
  return not record.quoted and record.cells[1] ~= nil and record.cells[1]:find "^#" ~= nil
end

---Whether a cell looks like a number, a date or a missing value, and so unlike a name.
---@param cell string
---@return boolean
local function is_value(cell)
  return cell:find "^[-+.]?%d[-+%d.,/: eE]*$" ~= nil or spellings.is_missing[cell] ~= nil
end

---The commonest width above one, or 1.
---@param records plateau.Record[]
---@return integer
local function usual_width(records)
  local counts, best = { 0 }, 1
  for _, record in ipairs(records) do
    local width = record.width
    if width > 1 and not record.misquoted and not is_comment(record) then
      counts[width] = (counts[width] or 0) + 1
      best = counts[width] >= counts[best] and width or best
    end
  end
  if not (best or fallback) then
    errors.raise("%s holds no table%s", source.path, header_line and " from that line on" or "")
  end
  return assert(best or fallback)
end

---The decimal mark that most of the sample's numbers show, if any shows one.
---@param rows plateau.Record[]
---@return ("."|",")?
function layout.decimal_mark(rows)
  local votes = { ["."] = 0, [","] = 0, either = 0 }
  for _, row in ipairs(rows) do
    for _, cell in ipairs(row.cells) do
      local mark = spellings.mark_of(cell) or "either"
      votes[mark] = votes[mark] + 1
    end
    if math.abs(votes["."] - votes[","]) > 100 then
      break
    end
  end
  return votes[","] > votes["."] and "," or votes["."] > 0 and "." or nil
end

return layout
