-- What the POSIX path does in its own way, and what a build without optional libraries says. It follows the demo.
package.path = "tests/?.lua;" .. package.path
local core = require "plateau.core"
local files = require "plateau.io.files"
local old = require "support.old_workbook"
local plateau = require "plateau"

local folder, REPLACE = arg[1], { replace = true }
assert(files.read(folder .. "/demo/demo.png"):find "^\x89PNG")

files.write(folder .. "/old.xls", old.file(old.SAMPLE), REPLACE)
local d = plateau.read(folder .. "/old.xls")

local finished = 0
core.share_out(4, 2, function() end, function()
  finished = finished + 1
end)
assert(finished == 4)

local function lacks(library, action, ...)
  local succeeded, message = pcall(action, ...)
  assert(not succeeded and message:find("built without " .. library, 1, true), message)
end
lacks("librdata", plateau.read, "tests/fixtures/patients.rds")
lacks("libxlsxwriter", plateau.write, d, folder .. "/new.xlsx", REPLACE)
print "the POSIX path works"
