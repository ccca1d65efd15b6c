-- Codes for "unknown", such as an age of 999, among a variable's real values.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"

local strays = {}

local IS_CODE = { [-1] = true }
for _, code in ipairs { 9, 88, 98, 99, 99.9, 777, 888, 997, 998, 999, 999.9, 8888, 9998, 9999, 99999, 999999 } do
  IS_CODE[code], IS_CODE[-code] = true, true
end

-- How many times the range of the other values must lie between them and a code: to doubt it, and to be sure.
local DOUBTFUL, CERTAIN = 1, 3
local FEWEST_OTHERS = 10

---@class plateau.Stray
---@field name string
---@field value number
---@field count integer
---@field low number the range of the other values
---@field high number
---@field certain boolean

---@param values plateau.Vector
---@param code number the least or the greatest of them
---@return table?
local function judge(values, code)
  local count, others, low, high = 0, 0, math.huge, -math.huge
  for _, value in ipairs(core.array(values)) do
    count = count + (value == code and 1 or 0)
    -- Codes come in families, such as 998 and 999.
    if value == value and not (IS_CODE[value] and value / code > 0.09) or value ~= code and math.abs(value) < 10 then
      others, low, high = others + 1, math.min(low, value), math.max(high, value)
    end
  end
  local gap = math.max(code - high, low - code) / (high - low)
  local impossible = code <= -9 and low >= 0
  if others >= FEWEST_OTHERS and high > low and (gap > DOUBTFUL or impossible) then
    local certain = math.abs(code) > 9 and (gap > CERTAIN or impossible)
    return { value = code, count = count, low = low, high = high, certain = certain }
  end
end

---@param names string[]
---@param vectors plateau.Vector[]
---@param n integer
---@return plateau.Stray[]
function strays.find(names, vectors, n)
  local summary, found = core.summarize(vectors, n), {}
  for _, extremes in ipairs { summary.min, summary.max } do
    for j, extreme in ipairs(core.array(extremes)) do
      local stray = IS_CODE[extreme] and judge(vectors[j], extreme)
      if stray then
        stray.name, found[#found + 1] = names[j], stray
      end
    end
  end
  return found
end

---@param stray plateau.Stray
---@param owner string
function strays.refuse(stray, owner)
  local name, code = stray.name, column.digits(stray.value)
  local message = "%s: '%s' is %s in %d of its rows and otherwise from %g to %g, which looks like a code for unknown; "
    .. "make it missing, as with 'replace %s = . if %s == %s'. If it is real, generate a copy on another scale"
  errors.raise(message, owner, name, code, stray.count, stray.low, stray.high, name, name, code)
end

return strays
