-- Tells identifiers from measurements, where the cells alone cannot: 1.10 may be a code, and 0012 may be months.

local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local identifiers = {}

-- stylua: ignore
local KEY_WORDS = list.positions {
  "id", "key", "code", "barcode", "identifier", "icd", "icd9", "mrn",
  "patid", "patientid", "subjid", "usubjid", "studyid", "ptid",
}
local TIME_WORDS = list.positions { "days", "weeks", "months", "years", "age", "mon" }

---@param name string
---@param words table<string, integer>
---@return boolean
local function has_word(name, words)
  for word in name:gsub("(%l)(%u)", "%1 %2"):lower():gmatch "%w+" do -- the gene ID1 is no id
    if words[word] then
      return true
    end
  end
  return false
end

---Whether a column's name says that it counts time, so that leading zeros only pad it, as in SEER's listings.
---@param name string
---@return boolean
function identifiers.counts_time(name)
  return has_word(name, TIME_WORDS) and not has_word(name, KEY_WORDS)
end

---Whether two of the texts are one number, such as 1.10 and 1.1.
---@param texts string[]
---@param mark? string
---@return boolean
function identifiers.are_codes(texts, mark)
  local spelled = {}
  for _, text in ipairs(texts) do
    local number = core.read_decimal(text, mark)
    if number and (spelled[number] or text) ~= text then
      return true
    end
    spelled[number or text] = text
  end
  return false
end

---@param values plateau.Vector
---@return boolean
local function is_whole(values)
  return select(2, core.recount(values, {}))
end

---Numbers whose decimals end in zeros lose them, and with them perhaps what tells two keys apart. Such a column is read
---again as text if it is named like a key and has fractions, or if it stands where a key would and two of its cells,
---all different, are one number. Any other is marked, so that `merge` does not take it for a key.
---@param source plateau.Source
---@param plan plateau.Layout
---@param cells string[] the header
---@param read plateau.Body changed in place
---@param anywhere? boolean a key need not be the first column, since the format writes numbers in one way only
---@return integer[] kept the columns that are now text
function identifiers.keep_apart(source, plan, cells, read, anywhere)
  local uneven, is_key = list.positions(read.uneven), {}
  local doubted = list.filter(read.padded, function(j)
    local numbers = read.columns[j]
    numbers.uneven = numbers.type == "number" and uneven[j] and true or nil
    is_key[j] = has_word(cells[j], KEY_WORDS)
    return numbers.type == "number"
      and (is_key[j] and not is_whole(numbers.values) or uneven[j] and (is_key[j] or j == 1 or anywhere))
  end)
  if #doubted == 0 then
    return doubted
  end
  local as_typed = options.merge(plan, { text = doubted, ignored = list.without(list.range(#cells), doubted) })
  local again = core.read_delimited(source, as_typed)
  return list.filter(doubted, function(j)
    local numbers, typed = read.columns[j], again.columns[j]
    local texts = list.map(typed.values, function(code, row)
      return numbers.values[row] == numbers.values[row] and typed.levels[code] or ""
    end)
    local clash, known = identifiers.are_codes(texts, plan.mark), list.without(texts, { "" })
    numbers.uneven = clash or nil
    if is_key[j] and (clash or not is_whole(numbers.values)) or clash and #list.unique(known) == #known then
      read.columns[j] = column.texts(texts)
      return true
    end
  end)
end

return identifiers
