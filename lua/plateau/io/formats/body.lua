-- The rows of a text table, as the fast reader gives them.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local spellings = require "plateau.io.spellings"

local body = {}

local SUMMARY_ROWS = list.positions { "total", "totals", "sum", "mean", "average", "median", "grand total" }

---The line on which a row of the file starts.
---@param read plateau.Body
---@param row integer
---@return integer
function body.line(read, row)
  local jump = list.count_up_to(read.jump_rows --[[@as number[] ]], row)
  return math.floor(read.jump_lines[jump] + row - read.jump_rows[jump])
end

---@param cells string[]
---@param wanted? string|(string|number)[] names, positions or "_all"
---@param path string
---@return integer[]
function body.positions(cells, wanted, path)
  local positions = wanted and list.positions(cells) or {}
  if type(wanted) == "string" then
    wanted = positions[wanted] and { wanted } or wanted == "_all" and list.range(#cells) or list.words(wanted)
  end
  return list.map(wanted or {}, function(name)
    return positions[name]
      or cells[name] and math.tointeger(name)
      or positions[tostring(name)]
      or errors.raise("%s has no column '%s'%s", path, name, errors.suggest(tostring(name), cells))
  end)
end

---@param path string
---@param read plateau.Body
---@param label any the first cell of the last row
---@param settings table
function body.refuse_summary(path, read, label, settings)
  if type(label) == "string" and SUMMARY_ROWS[label:lower():gsub(":$", "")] and not settings.rows then
    local format = "%s, line %d: the row '%s' looks like a summary; give rows = %d to leave it out, or %d to keep it"
    errors.raise(format, path, body.line(read, read.rows), label, read.rows - 1, read.rows)
  end
end

---Takes off, in place, what kept a spreadsheet from running text as a formula.
---@param read plateau.Body
---@param columns plateau.Column[] some of them are its columns
function body.unguard(read, columns)
  local positions = read.guarded[1] and list.positions(columns)
  for _, j in ipairs(read.guarded) do
    local source = read.columns[j]
    if positions[source] then
      columns[positions[source]] = column.texts_at(list.map(source.levels, spellings.unguard), source.values)
    end
  end
end

return body
