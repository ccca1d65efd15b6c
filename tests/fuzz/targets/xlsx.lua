-- Workbooks. Checksums would stop nearly every change to an archive, so most inputs are the parts, with form feeds
-- between them, and are zipped here.
local list = require "plateau.base.list"
local plateau = require "plateau"
local workbook = require "tests.support.workbook"

local parts = workbook.parts(workbook.SAMPLE)
local contents = list.map(parts, function(part)
  return part[2]
end)

return {
  seeds = { table.concat(contents, "\f"), workbook.zip(parts) },
  prepare = function(input)
    if input:find "^PK" then
      return input
    end
    local next_content = input:gmatch "([^\f]*)\f?"
    return workbook.zip(list.map(parts, function(part)
      return { part[1], next_content() or part[2] }
    end))
  end,
  run = function(input, path)
    tostring(plateau.read(path, { transpose = #input % 8 == 0 }))
  end,
}
