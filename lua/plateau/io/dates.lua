-- Dates as they stand in text tables.

local date = require "plateau.data.date"

local dates = {}

local LONGEST = 48

---Splits a time of day off the end. A time with an offset is moved to UTC.
---@param text string
---@return string day
---@return number? fraction of a day; nil if the time is impossible
local function split_time(text)
  local day, hour, minute, rest = text:match "^(.-)[T :](%d%d?):(%d%d)(.*)$"
  if not day then
    return text, 0
  end
  local second, suffix = rest:match "^:(%d%d%.?%d*)%s*(.*)$"
  suffix = (suffix or rest):gsub("^%s+", ""):upper()
  local hours, seconds = tonumber(hour), tonumber(second or "0")
  local sign, offset_hours, offset_minutes = suffix:match "^([-+])(%d%d):?(%d?%d?)$"
  if hours > 24 or tonumber(minute) > 59 or seconds >= 61 then
    return day, nil
  elseif suffix == "AM" or suffix == "PM" then
    hours = hours % 12 + (suffix == "PM" and 12 or 0)
  elseif sign then
    seconds = seconds - tonumber(sign .. "60") * (60 * tonumber(offset_hours) + (tonumber(offset_minutes) or 0))
  elseif suffix ~= "" and suffix ~= "Z" and suffix ~= "UTC" then
    return day, nil
  end
  return day, (3600 * hours + 60 * tonumber(minute) + seconds) / 86400
end

---@param day string
---@return string? first
---@return string? second
---@return string? third
local function split_day(day)
  local first, _, second, third = day:match "^(%d+)([-/.])(%d%d?)%2(%d+)$"
  if not first then
    first, second, third = day:match "^(%d%d?%d?%d?)[-/. ]*(%a%a%a+)[-/., ]*(%d+)$"
  end
  if not first then
    second, first, third = day:match "^(%a%a%a+)%.? (%d%d?),? (%d%d%d%d)$"
  end
  return first, second, third
end

---The days since 1970 that the text may mean. Where the order of day and month is plain, all three orders agree.
---@param text string
---@param last_year? integer a two-digit year is the latest such year up to this one; without it there is no date
---@return { DMY: number?, MDY: number?, YMD: number? }? readings nil if there is none
function dates.readings(text, last_year)
  if #text > LONGEST then
    return nil
  end
  local day, time = split_time(text)
  local first, second, third = split_day(day)
  if not (time and first and second and third) then
    return nil
  end
  local function read(year, month, day_of_month)
    if #year == 2 and last_year then
      year = ("%04d"):format(last_year - (last_year - tonumber(year)) % 100)
    end
    local days = #day_of_month <= 2 and date.parse(("%s %s %s"):format(year, month, day_of_month), "YMD")
    return days and days + time or nil
  end
  local found = { DMY = read(third, second, first), YMD = read(first, second, third) }
  if #first == 4 then
    found.DMY, found.MDY = found.YMD, found.YMD
  elseif second:find "%a" then
    found.MDY = found.DMY
  else
    found.MDY = read(third, first, second)
  end
  if #third == 4 and second:find "%a" then
    found.YMD = found.DMY
  end
  return next(found) and found or nil
end

return dates
