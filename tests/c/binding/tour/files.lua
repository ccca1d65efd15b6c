local core = require "plateau.core"
local files = require "plateau.io.files"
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
files.write("a.xls", old_workbook.file(old_workbook.SAMPLE), REPLACE)
plateau.read "a.xls"
local tests = package.searchpath("support.workbook", package.path):match "^(.*)/support/"
plateau.read(tests .. "/fixtures/study.RData", { object = "genes", transpose = true })
