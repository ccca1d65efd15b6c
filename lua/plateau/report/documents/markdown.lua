-- Tables in GitHub's Markdown, which has no merged cells, rules or indents.

local list = require "plateau.base.list"
local text = require "plateau.base.text"

local INDENT = "&emsp;"

---@param content string
---@return string
local function escaped(content)
  local marked = content:gsub("[\\`*_%[%]<>|~$&#@^{}]", "\\%0"):gsub(":([%w/+-])", "\\:%1"):gsub("www%.", "www\\.")
  return marked
end

---A paragraph, which must not pass for a list or a heading's underline.
---@param content string
---@return string
local function paragraph(content)
  return (escaped(content):gsub("^[-+=:]", "\\%0"):gsub("^(%d+)([.)])", "%1\\%2"))
end

---@param content string
---@return string
local function bold(content)
  return content:find "%S" and "**" .. escaped(content:match "^ *(.*%S)") .. "**" or ""
end

---Each column's title, after those above it.
---@param made plateau.Grid
---@return string[]
local function header_of(made)
  local titles = {}
  for _, line in ipairs(made.lines) do
    local j = 0
    for _, cell in ipairs(line.kind == "header" and line.cells or {}) do
      for _ = 1, cell.span do
        j = j + 1
        titles[j] = (titles[j] or "") ~= "" and titles[j] .. ": " .. escaped(cell.text) or escaped(cell.text)
      end
    end
  end
  return titles
end

---@param made plateau.Grid
---@return string
local function body(made)
  local rows, widths = { header_of(made) }, {}
  for _, line in ipairs(made.lines) do
    rows[#rows + 1] = line.kind ~= "header"
        and list.map(line.cells, function(cell)
          return INDENT:rep(cell.indent) .. (line.kind == "heading" and bold or escaped)(cell.text)
        end)
      or nil
  end
  for j, width in ipairs(made.widths) do
    widths[j] = math.max(width, text.length(rows[1][j]))
  end
  local rule = list.map(made.sides, function(side, j)
    return (side == "left" and ":%s" or "%s:"):format(("-"):rep(widths[j] - 1))
  end)
  table.insert(rows, 2, rule)
  local lines = list.map(rows, function(row)
    local cells = list.map(made.sides, function(side, j)
      local padding = (" "):rep(widths[j] - text.length(row[j] or ""))
      return side == "left" and (row[j] or "") .. padding or padding .. (row[j] or "")
    end)
    return "| " .. table.concat(cells, " | ") .. " |"
  end)
  return table.concat(lines, "\n")
end

---@param grids plateau.Grid[]
---@return string
return function(grids)
  local blocks = {}
  for _, made in ipairs(grids) do
    blocks[#blocks + 1] = made.title and bold(made.title)
    blocks[#blocks + 1] = made.lines[1] and body(made)
    list.append(blocks, list.map(made.notes, paragraph))
  end
  return table.concat(blocks, "\n\n") .. "\n"
end
