-- Reads exported tables back with pandoc, which shares no code with the writers.
local assert = require "luassert"
local list = require "plateau.base.list"
local support = require "support"

local documents = {}

local READERS = { docx = "docx", html = "html", md = "gfm", tex = "latex" }
local SYMBOLS = { ["\\geq"] = "≥", ["\\beta"] = "β", ["-"] = "-" }
local KERNEL_MACROS = [[
\def\textbar{\verb!|!}\def\textasciigrave{\verb!`!}\def\textquotesingle{\verb!'!}\def\textquotedbl{\verb!"!}
]] -- which pandoc lacks
local TRANSPARENT = list.positions { "Plain", "Para", "Strong", "BlockQuote" } -- the last is Word's indent

-- Text alone. Any other element, such as a link or emphasis, shows as its name, so that no comparison passes.
local function words(nodes)
  local parts = list.map(nodes, function(node)
    return node.t == "Str" and node.c
      or (node.t == "Space" or node.t == "SoftBreak") and " "
      or node.t == "Code" and node.c[2]:match "^[|`'\"]$"
      or node.t == "Math" and SYMBOLS[node.c[2]]
      or (node.t == "Span" or node.t == "Div") and words(node.c[2])
      or node.t == "Header" and words(node.c[3])
      or TRANSPARENT[node.t] and words(node.c)
      or "<<" .. node.t .. ">>"
  end)
  return table.concat(parts)
end

local function trimmed(nodes)
  return (words(nodes):gsub("\u{2003}", ""):gsub("\u{2001}", ""):match "^ *(.-) *$")
end

local function add_rows(rows, source)
  for _, row in ipairs(source) do
    rows[#rows + 1] = list.map(row[2], function(cell)
      return trimmed(cell[5])
    end)
  end
end

local function gather(blocks, found)
  for _, block in ipairs(blocks) do
    if block.t == "Table" then
      local rows = {}
      found.paragraphs[#found.paragraphs + 1] = block.c[2][2][1] and trimmed(block.c[2][2])
      add_rows(rows, block.c[4][2])
      for _, body in ipairs(block.c[5]) do
        add_rows(rows, list.concat(body[3], body[4]))
      end
      found.tables[#found.tables + 1] = rows
    elseif block.t == "Div" then
      gather(block.c[2], found)
    else
      found.paragraphs[#found.paragraphs + 1] = trimmed { block }
    end
  end
  return found
end

-- The tables as rows of texts, and the titles and notes.
function documents.read(path)
  local reader = READERS[path:match "%a+$"]
  if reader == "latex" then
    path = support.write_file(path .. ".known", KERNEL_MACROS .. support.read_file(path))
  end
  local output, status = support.run(("pandoc -t json -f %s %s"):format(reader, support.quote(path)))
  assert.equal(0, status, output)
  return gather(require("dkjson").decode(output).blocks, { tables = {}, paragraphs = {} })
end

-- The first row that starts with this text.
function documents.row(rows, first)
  return list.filter(rows, function(row)
    return row[1] == first
  end)[1]
end

return documents
