-- Gene sets in the GMT format: on each line a name, a description and the genes, separated by tabs.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.NamedSet
---@field name string
---@field description string
---@field genes string[]

local gmt = {}

local FORMAT = "each line of a GMT file has a set's name, a description and its genes, separated by tabs"

---A spreadsheet quotes cells that hold commas, and pads short rows with empty ones.
---@param line string
---@return string[]
local function cells_of(line)
  local cells, plain = {}, not line:find '[ "]'
  for cell in line:gmatch "[^\t]*" do
    if not plain and cell:find '[ "]' then
      cell = cell:match("^ *(.*)"):match "^(.*[^ ])" or ""
      cell = cell:find '^".*"$' and cell:sub(2, -2):gsub('""', '"') or cell
    end
    cells[#cells + 1] = (#cells < 2 or cell ~= "") and cell or nil
  end
  return cells
end

---@param path string plain or gzipped
---@return plateau.NamedSet[]
function gmt.read(path)
  local content = files.read(path):gsub("^\xEF\xBB\xBF", ""):gsub("\r\n?", "\n")
  if content:find "[\0-\8]" then
    errors.raise("%s is damaged or is not plain text; %s", path, FORMAT)
  end
  local sets, line_of, number = {}, {}, 0
  for line in content:gmatch "[^\n]*" do
    number = number + 1
    if line:find "%S" and not line:find "^#" then
      local cells = cells_of(line)
      local name = cells[1]
      if #cells < 3 or name == "" then
        local fault = #cells == 1 and "has no tab" or name == "" and "has no name" or "has no genes"
        errors.raise("line %d of %s %s ('%s'); %s", number, path, fault, text.shorten(text.plain(line), 40), FORMAT)
      elseif line_of[name] then
        errors.raise("lines %d and %d of %s both name a set '%s'", line_of[name], number, path, text.plain(name))
      end
      line_of[name] = number
      sets[#sets + 1] =
        { name = name, description = cells[2], genes = list.unique(table.move(cells, 3, #cells, 1, {})) }
    end
  end
  if #sets == 0 then
    errors.raise("%s holds no gene sets; %s", path, FORMAT)
  end
  return sets
end

return gmt
