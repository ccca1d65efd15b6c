-- The tables of any result, for a journal. They come from its printed report, so they lose none of its cautions.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local labels = require "plateau.data.verbs.labels"
local list = require "plateau.base.list"
local result = require "plateau.base.result"
local text = require "plateau.base.text"

local tables = {}

local MOST_CELLS = 200000

local BETWEEN = list.positions { "Std. err.", "SE", "z", "P>|z|", "p" } -- an estimate and its limits, in Stata's layout
local P_VALUES = list.positions { "P>|z|", "p" }

---Stata's columns from an estimate to its limits become one, as "0.48 (0.34 to 0.67)", and the p-value.
---@param source plateau.Table
---@return plateau.Table
local function folded(source)
  local header, upper = source.header, list.positions(source.header)["interval]"]
  local level = upper and not source.spans and tostring(header[upper - 1]):match "^%[(%S+) conf%.$"
  if not level then
    return source
  end
  local estimate = upper - 2
  while BETWEEN[header[estimate]] do
    estimate = estimate - 1
  end
  local kept = list.filter(list.range(#header), function(j)
    return j <= estimate or j > upper or P_VALUES[header[j]]
  end)
  local function line(cells, joined)
    return list.map(kept, function(j)
      return j == estimate and joined or cells[j] or ""
    end)
  end
  local rows = list.map(source.rows, function(row)
    local has_limits = type(row) == "table" and tostring(row[upper] or ""):find "%w"
    return type(row) == "string" and row
      or line(row, has_limits and ("%s (%s to %s)"):format(row[estimate], row[upper - 1], row[upper]))
  end)
  local sides = list.map(kept, function(j)
    return (source.align or "l"):sub(j, j) == "l" and "l" or "r"
  end)
  local titles = line(header, ("%s (%s CI)"):format(header[estimate], level))
  return { header = titles, rows = rows, align = table.concat(sides) }
end

---@param phrase string
---@return string
local function worded(phrase)
  return (phrase:gsub("(%d%%) interval%f[%A]", "%1 CI"))
end

---@param lines string[]
---@return string
local function sentences(lines)
  local ended = list.map(lines, function(line)
    return (line:gsub("[^.?:]$", "%0."))
  end)
  return table.concat(ended, " ")
end

---@param lines string[]
---@return string?
local function caption(lines)
  return lines[1] and (sentences(lines):gsub("[.:]$", ""))
end

---The lines directly above a table are its title. Other lines are notes to the table before them.
---@param printed string
---@param gathered plateau.Table[]
---@return plateau.Table[] the first has only the report's opening lines
local function arranged(printed, gathered)
  local found, above = { { header = {}, rows = {}, notes = {} } }, {}
  for line in (printed .. "\n\n"):gmatch "(.-)\n" do
    local source = gathered[tonumber(line:match "^\0(%d+)$" or "")]
    if source then
      source = folded(source)
      source.header, source.title, source.notes = list.map(source.header, worded), caption(above), {}
      found[#found + 1], above = source, {}
    elseif line:find "%S" then
      above[#above + 1] = worded(line):gsub("%s+", " "):match "^ ?(.-) ?$"
    elseif above[1] then
      local last = found[#found]
      last.title = last.title or #found == 1 and table.remove(above, 1) or nil
      last.notes, above = list.append(last.notes, { above[1] and sentences(above) }), {}
    end
  end
  return found
end

---The report's first line heads the first table, unless that has a title of its own.
---@param found plateau.Table[] as arranged
---@param title? string the user's, in place of which the report's becomes a note
---@return plateau.Table[]
local function titled(found, title)
  local opening, first = found[1], found[2]
  if first and not opening.title then
    opening.title, first.title = first.title, nil
  end
  if title then
    opening.title, opening.notes = title, list.concat({ opening.title and sentences { opening.title } }, opening.notes)
  end
  if first and not first.title then
    first.title, first.notes = opening.title, list.concat(opening.notes, first.notes)
    table.remove(found, 1)
  end
  return found
end

---@param d plateau.Frame
---@return plateau.Table
local function of_frame(d)
  if d.size * #d.order > MOST_CELLS then
    errors.raise("export: a table holds at most %s; write or save takes any data", text.count(MOST_CELLS, "cell"))
  end
  local rows = list.map(list.range(d.size), function(row)
    return list.map(d.order, function(name)
      local source = d.columns[name]
      local value = source.values[row]
      local is_plain = source.type == "number" and not (source.value_labels or {})[value]
      return value ~= value and ""
        or is_plain and (labels.formatted(source, value) or text.number(value, 5))
        or column.show(source, value)
    end)
  end)
  local header, sides = {}, {}
  for j, name in ipairs(d.order) do
    local source = d.columns[name]
    header[j], sides[j] = source.label or name, (source.type == "text" or source.value_labels) and "l" or "r"
  end
  return { header = header, rows = rows, align = table.concat(sides), notes = {} }
end

---@param subject table a result or a frame
---@param settings { title: string?, level: number? }
---@return plateau.Table[] one without a header is only a title and notes
function tables.of(subject, settings)
  local kind = result.kind(subject)
  if kind == "frame" then
    local only = of_frame(subject)
    only.title = settings.title
    return { only }
  end
  local report = result.report(kind --[[@as string]])
  local printed, gathered = text.for_journal(report, subject, kind == "fit" and settings.level or nil)
  return titled(arranged(printed, gathered), settings.title)
end

return tables
