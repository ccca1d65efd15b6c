-- R's files, without compression.
local files = require "plateau.io.files"
local plateau = require "plateau"

local OPTIONS = { [0] = {}, { object = "genes", transpose = true }, { object = "patients" } }

return {
  seeds = { files.read "tests/fixtures/patients.rds", files.read "tests/fixtures/study.RData" },
  run = function(input, path)
    tostring(plateau.read(path, OPTIONS[input:find "^X" and 0 or #input % 3]))
  end,
}
