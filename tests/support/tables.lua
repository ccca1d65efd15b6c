-- Reading and comparing small tables in specs.
local assert = require "luassert"
local plateau = require "plateau"
local support = require "tests.support"

local tables = {}

local folder

function tables.path(name)
  folder = folder or support.folder()
  return folder .. "/" .. name
end

function tables.read(content, options)
  return plateau.read(support.write_file(tables.path "table", content), options)
end

-- Asserts that reading the content raises a message with each of the texts.
function tables.refuses(content, options, ...)
  support.raises(function()
    tables.read(content, options)
  end, ...)
end

-- A frame as plain data that assert.same can compare: NaN is ".".
function tables.plain(d)
  local columns = {}
  for j, name in ipairs(d:names()) do
    columns[j] = { name, d.columns[name].type }
    for row, value in ipairs(d:column(name)) do
      columns[j][row + 2] = value ~= value and "." or value
    end
  end
  return columns
end

function tables.same(expected, d, message)
  assert.same(getmetatable(expected) and tables.plain(expected) or expected, tables.plain(d), message)
end

function tables.has_note(d, part)
  assert.matches(part, table.concat(d.notes, "\n"), 1, true)
end

return tables
