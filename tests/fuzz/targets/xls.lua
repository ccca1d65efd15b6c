-- Old workbooks: whole files, or only their records, which are wrapped here.
local old = require "tests.support.old_workbook"
local plateau = require "plateau"

return {
  seeds = { old.SAMPLE, old.file(old.SAMPLE) },
  prepare = function(input)
    return input:find "^\xD0\xCF" and input or old.file(input)
  end,
  run = function(_, path)
    tostring(plateau.read(path))
  end,
}
