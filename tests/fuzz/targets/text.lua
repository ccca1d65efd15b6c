-- Text tables. The first byte chooses the options. What reads must also print and write.
local plateau = require "plateau"

local OPTIONS = {
  [0] = {},
  { transpose = true },
  { header = false, missing = { -99, "x" } },
  { dates = "MDY", last_year = 2030, decimal = "," },
  { encoding = "windows-1252", rows = 2 },
  { header = 2, delimiter = "space", text = "a" },
  { transpose = true, names = "b" },
  { last_year = 2030 },
}

local TABLES = {
  'a,b,c\n01,1.5,"x, ""y""\nz"\n2,NA,-1e-05\n' .. ("3,0.12345678901234567,1.5e+10\n"):rep(4),
  "\u{FEFF}Title;;\r\n\r\na;b;c\r\nP1;1,5;03.04.2020\r\n;;\r\nP2;1.234,5;13.04.2020 10:30\r\n",
  '"a" "b"\n"r1" 1 TRUE\n"r2"  -Inf FALSE \n',
  "#1.3\n1\t2\t1\t1\nid\tb\tS1\tS2\nage\tna\t54\t-666\np\tA\t1.10\t1.1\n",
  "id,Labs,,Survival months\n,a,b,\nCDE_ID:1,,,\n1.10,2020-03-04,TCGA-AA-0001-11,0007\n"
    .. "1.1,2020-03-04 10:00:00.5Z,,9999\n",
  "ENSG00000000001.2\t5\nb\t7\n__no_feature\t9\n",
  "#note\n#a\tb\tc\tLength\nTP53\tx\t1\t5\nTP53\ty\tnull\t6\n# end\n",
  'a|b|c\r3/4/20|4 Mar 2020|\'=1\r12/25/21 1:05 PM|2020-03-04T10:00:00+01:00|="07"\rTotal|-|\u{2212}1',
}

local seeds = {}
for choice = 0, #OPTIONS do
  for _, text in ipairs(TABLES) do
    seeds[#seeds + 1] = string.char(choice) .. text
  end
end

local choice
return {
  seeds = seeds,
  prepare = function(input)
    choice = (input:byte() or 0) % (#OPTIONS + 1)
    return input:sub(2)
  end,
  run = function(_, path)
    local d = plateau.read(path, OPTIONS[choice])
    tostring(d)
    plateau.write(d, "/dev/null", { format = "csv" })
  end,
}
