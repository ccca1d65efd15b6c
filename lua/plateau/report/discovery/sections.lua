-- The three lists of a scan, of modules or of gene sets, as text.

local list = require "plateau.base.list"
local tables = require "plateau.report.discovery.tables"
local text = require "plateau.base.text"

local sections = {}

local MOST_EXPORTED = 1000

---A heading and a table for each list with findings. If even the first has none, it shows the nearest misses.
---@param found plateau.Scan|plateau.ModuleFindings|plateau.SetFindings
---@param kind "genes"|"modules"|"sets"
---@param noun string
---@param most table<plateau.ListName, integer> rows
---@return string[]
function sections.lists(found, kind, noun, most)
  most = text.journal and { any = MOST_EXPORTED, incidence = MOST_EXPORTED, latency = MOST_EXPORTED } or most
  local p = found.table.columns.p_latency.values
  local by_part = list.filter(p --[[@as number[] ]], function(value)
    return value == value
  end)[1]
  return list.map(by_part and tables.LISTS or { "any" }, function(name)
    local count, title = #found[name], tables.TITLES[name]
    if count == 0 and name ~= "any" then
      return title .. ": none"
    end
    local heading = count == 0 and title .. ": none; the nearest are"
      or ("%s: %s%s%s"):format(
        title,
        text.count(count, noun),
        found.stand_out and (", of which %d stand out"):format(#found.stand_out[name]) or "",
        count > most[name] and ("; the first %d"):format(most[name]) or ""
      )
    return heading .. "\n" .. tables.text(tables[kind](found, name, most[name]))
  end)
end

---@param paragraphs string[]
---@return string
function sections.prose(paragraphs)
  return table.concat(
    list.map(paragraphs, function(paragraph)
      return text.wrap(paragraph, "  ")
    end),
    "\n"
  )
end

---@param blocks string[]
---@param warnings? string[]
---@return string
function sections.join(blocks, warnings)
  local warned = table.concat(text.warnings(warnings or {}), "\n")
  return table.concat(list.concat(blocks, { warned ~= "" and warned or nil }), "\n\n")
end

return sections
