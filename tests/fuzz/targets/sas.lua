-- SAS files with deleted rows, from the shared data. An input chooses a file, and then changes its bytes one by one.
local files = require "plateau.io.files"
local plateau = require "plateau"
local shell = require "tests.support.shell"

local samples = {}
for k, name in ipairs { "all_rand_normal_with_deleted2", "comp_deleted" } do
  local path = shell.shared("data/formats/parso/" .. name .. ".sas7bdat")
  samples[k - 1] = files.exists(path) and files.read(path) or ("\0"):rep(12) .. "\xC2\xEA\x81\x60" .. ("\0"):rep(2000)
end

return {
  seeds = { "\0", "\1", "\0\x12\4\1", "\1\x14\4\1", "\0\xC9\0\1" },
  prepare = function(input)
    local file = samples[(input:byte() or 0) % 2]
    for at = 2, math.min(#input, 60) - 2, 3 do
      local place, byte = string.unpack("<I2c1", input, at)
      file = file:sub(1, place % #file) .. byte .. file:sub(place % #file + 2)
    end
    return file
  end,
  run = function(_, path)
    tostring(plateau.read(path))
  end,
}
