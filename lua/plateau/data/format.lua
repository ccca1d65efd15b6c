-- Stata's display formats, such as %9.2f, %05.0f, %12.0gc, %-20s and %tdCCYY-NN-DD.

local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local text = require "plateau.base.text"

local format = { DAYS_FROM_1960 = 3653 }

local WIDEST, MOST_DECIMALS = 244, 30

---@param written string
---@return { kind: string, flags: string?, width: integer?, decimals: integer?, commas: boolean?, layout: string? }
function format.read(written)
  local kind, layout = written:match "^%%%-?(t[dcCmqywh])(.*)$"
  if kind or written:find "^%%%-?d" then
    return { kind = kind or "td", layout = layout or written:match "d(.*)" }
  end
  local flags, width, decimals, letter, commas = written:match "^%%([-~]?0?)(%d%d?%d?)%.?(%d?%d?)([efgs])(c?)$"
  if not flags or tonumber(width) > WIDEST or (tonumber(decimals) or 0) > MOST_DECIMALS then
    errors.raise("'%s' is not a format such as %%9.2f, %%10.0g, %%20s or %%td", text.shorten(text.plain(written), 30))
  end
  return {
    kind = letter,
    flags = flags,
    width = tonumber(width),
    decimals = tonumber(decimals) or 0,
    commas = commas ~= "",
  }
end

local DATE_CODES = { "Month", "month", "Mon", "mon", "CC", "YY", "NN", "nn", "DD", "dd", "_", "[-/.,: ]" }

---@param layout string
---@param days number since 1970
---@return string
local function laid_out(layout, days)
  local year, month, day = date.parts(days)
  if not year then
    return "."
  end
  local name = date.MONTHS[month]:gsub("^.", string.upper)
  local parts = { name, name:lower(), name:sub(1, 3), name:sub(1, 3):lower(), ("%02d"):format(year // 100) }
  table.move(
    { ("%02d"):format(year % 100), ("%02d"):format(month), month, ("%02d"):format(day), day, " " },
    1,
    6,
    6,
    parts
  )
  local shown, at = {}, 1
  layout = (layout:find "[CYND]" and not layout:find "(%u)%1") and layout:gsub("[CYND]", "%0%0") or layout -- as in CYND
  while at <= #layout do
    local before = at
    for k, code in ipairs(DATE_CODES) do
      local found = at == before and layout:match("^" .. code, at)
      if found then
        shown[#shown + 1], at = parts[k] or found, at + #found
      end
    end
    if at == before then
      errors.raise("the date format '%s' is not available; combine CCYY, NN, Mon and DD", text.plain(layout))
    end
  end
  return table.concat(shown)
end

---@param spec table from `format.read`
---@param value number
---@return string
local function digits(spec, value)
  local shown
  if spec.kind == "g" and spec.decimals == 0 then
    local is_whole = value % 1 == 0 and math.abs(value) < 1e15
    shown = (is_whole and "%.0f" or "%." .. math.min(math.max(spec.width - 2, 1), 17) .. "g"):format(value)
  else
    shown = ("%." .. spec.decimals .. spec.kind):format(value)
  end
  if spec.kind == "g" then
    shown = shown:gsub("^(%-?)0%.", "%1.")
  end
  return spec.commas
      and (shown:gsub("^(%-?)(%d+)", function(sign, whole)
        return sign .. whole:reverse():gsub("(%d%d%d)", "%1,"):gsub(",$", ""):reverse()
      end))
    or shown
end

---A value as Stata shows it in this format. A date counts days from 1960, as there.
---@param written string
---@param value number|string
---@return string
function format.apply(written, value)
  local spec = format.read(written)
  if (spec.kind == "s") ~= (type(value) == "string") then
    errors.raise("the format %s does not suit %s", written, type(value) == "string" and "text" or "a number")
  elseif spec.kind == "td" then
    return laid_out(spec.layout ~= "" and spec.layout or "DDmonCCYY", value - format.DAYS_FROM_1960)
  elseif spec.layout then
    errors.raise("of the formats for time, only %%td can be shown, not %s", written)
  end
  local shown = spec.kind == "s" and value --[[@as string]]
    or value ~= value and "."
    or digits(spec, value --[[@as number]])
  local room = spec.width - text.length(shown)
  if spec.flags == "0" and value == value then
    return (shown:gsub("^%-?", "%0" .. ("0"):rep(room), 1))
  end
  return spec.flags:find "^%-" and shown .. (" "):rep(room) or (" "):rep(room) .. shown
end

return format
