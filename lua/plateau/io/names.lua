-- Makes a file's column names usable: none blank, and no two alike.

local list = require "plateau.base.list"
local text = require "plateau.base.text"

local names = {}

---A blank name becomes v and its position. The second TP53 becomes TP53_2. Both are noted.
---@param given string[]
---@param notes string[]
---@return string[]
function names.distinct(given, notes)
  local taken, copies, named, renamed = list.positions(given), {}, {}, {}
  local result = list.map(given, function(name, j)
    if name ~= "" and taken[name] == j then
      return name
    end
    local stem = name ~= "" and name or "v" .. j
    local new = stem
    while taken[new] do
      copies[stem] = (copies[stem] or 1) + 1
      new = stem .. "_" .. copies[stem]
    end
    taken[new] = j
    table.insert(name == "" and named or renamed, new)
    return new
  end)
  notes[#notes + 1] = #named > 0 and ("Variables without a name became %s."):format(text.some(named)) or nil
  notes[#notes + 1] = #renamed > 0 and ("Repeated names became %s."):format(text.some(renamed)) or nil
  local mangled = list.filter(given, function(name)
    return (name:find "^%d%d?%-[MSOD][aec][rptc]$" or name:find "^20%d%d%-0[39]%-[01]%d$")
  end)
  if #mangled > 0 then
    notes[#notes + 1] = ("A spreadsheet may have turned gene names into dates: %s."):format(text.some(mangled))
  end
  return result
end

return names
