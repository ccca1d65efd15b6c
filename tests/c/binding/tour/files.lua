local core = require "plateau.core"
local files = require "plateau.io.files"
local libraries = require "support.libraries"
local old_workbook = require "support.old_workbook"
local plateau = require "plateau"
local workbook = require "support.workbook"

local REPLACE = { replace = true } -- so that each call can be repeated

files.make_folder "made"
files.list "."
files.write("mixed.csv", "coded,x,text\na,1.5,c\nb,,d\n", REPLACE)
local mixed = plateau.read("mixed.csv"):encode "coded"
for _, name in ipairs { "a.csv", "a.dta" } do
  plateau.write(mixed, name, REPLACE)
  plateau.read(name)
end
plateau.read("a.csv", { encoding = "latin1" })
files.write("genes.csv", "gene,a,b\nx,1,2\ny,3,4\n", REPLACE)
plateau.read("genes.csv", { transpose = true })
files.write("a.xlsx", workbook.build(workbook.SAMPLE), REPLACE)
plateau.read "a.xlsx"
core.read_decimal("1,5", ",")
core.lettered_missing "a"
files.write("dates.csv", "seen\n14.03.2020\n", REPLACE)
plateau.write(plateau.read "dates.csv", "dates.dta", REPLACE)
core.zip { names = { "a", "b" }, contents = { "one", "two" } }

-- Without its library, a primitive only refuses.
local function with_library(name, action, ...)
  local succeeded, message = pcall(action, ...)
  assert(succeeded == libraries.has(name) and (succeeded or message:find "built without"), message)
end

files.write("a.xls", old_workbook.file(old_workbook.SAMPLE), REPLACE)
with_library("freexl", plateau.read, "a.xls")
local tests = package.searchpath("support.workbook", package.path):match "^(.*)/support/"
with_library("rdata", plateau.read, tests .. "/fixtures/study.RData", { object = "genes", transpose = true })
local sheet = require("plateau.io.formats.workbook").sheet_of("Data", plateau.read "dates.csv")
sheet.widths = core.vector(sheet.widths)
local cells = { { row = 1, column = 1, span = 2, text = "a", height = 30 }, { row = 2, number = 1, format = "0" } }
with_library(
  "xlsxwriter",
  core.write_workbook,
  "b.xlsx",
  { sheet, { name = "b", widths = sheet.widths, cells = cells } }
)
