-- Dates are days since 1970-01-01 in the Gregorian calendar.

local date = {}

local MONTHS = { "january", "february", "march", "april", "may", "june" }
table.move({ "july", "august", "september", "october", "november", "december" }, 1, 6, 7, MONTHS)

-- Years start in March here, so that the leap day comes last. 400 years hold 146,097 days.
local DAYS_BEFORE_1970 = 719468
local FIRST_DAY, LAST_DAY = -719162, 2932896 -- 0001-01-01 and 9999-12-31

---@param days number
---@return integer? year nil outside the years 1 to 9999
---@return integer? month
---@return integer? day
function date.parts(days)
  if not (days >= FIRST_DAY and days < LAST_DAY + 1) then
    return nil
  end
  local count = math.floor(days) + DAYS_BEFORE_1970
  local era, rest = count // 146097, count % 146097
  local year = (rest - rest // 1460 + rest // 36524 - rest // 146096) // 365
  local day = rest - (365 * year + year // 4 - year // 100)
  local month = (5 * day + 2) // 153
  return era * 400 + year + (month >= 10 and 1 or 0), (month + 2) % 12 + 1, day - (153 * month + 2) // 5 + 1
end

---@param year number
---@param month number
---@param day number
---@return number? days nil if there is no such date
function date.days(year, month, day)
  if not (year >= 1 and year <= 9999 and month >= 1 and month <= 12 and day >= 1 and day <= 31) then
    return nil
  end
  local years = month <= 2 and year - 1 or year
  local leap_days = years // 4 - years // 100 + years // 400
  local days = 365 * years + leap_days + (153 * ((month + 9) % 12) + 2) // 5 + day - 1 - DAYS_BEFORE_1970
  local same_year, same_month, same_day = date.parts(days)
  return same_year == year and same_month == month and same_day == day and days or nil
end

---"2020-03-04", with the time of day if there is one.
---@param days number not missing
---@return string
function date.format(days)
  local seconds = (days * 86400 + 0.5) // 1
  local year, month, day = date.parts(seconds // 86400)
  if not year then
    return ("%.15g"):format(days)
  end
  local clock = seconds % 86400
  local time = clock > 0 and (" %02d:%02d:%02d"):format(clock // 3600, clock // 60 % 60, clock % 60) or ""
  return ("%04d-%02d-%02d%s"):format(year, month, day, time)
end

---@param word string digits, or an English month's name or its first three letters or more
---@return number?
local function month_number(word)
  for number, name in ipairs(MONTHS) do
    if #word >= 3 and name:sub(1, #word) == word:lower() then
      return number
    end
  end
  return tonumber(word)
end

date.MONTHS = MONTHS

---Whether a date came with Stata's format for clock times, which it counts in milliseconds.
---@param source { type: string, format: string? }
---@return boolean
function date.is_clock(source)
  return source.type == "date" and (source.format or ""):find "^%%%-?t[cC]" ~= nil
end

local LONGEST = 40

---Reads "2020-03-04", "4 March 2020", "04mar2020" or "20200304".
---@param text string
---@param order string the order of the parts, such as "YMD" or "DMY"; a part that is left out is 1
---@param settings? { last_year: number?, has_more: boolean? } for two-digit years; for a time of day
---@return number? days nil if the text is no such date
function date.parse(text, order, settings)
  if #text > LONGEST then
    return nil
  end
  settings = settings or {}
  local packed = "^%s*" .. order:gsub(".", { Y = "(%d%d%d%d)", M = "(%d%d)", D = "(%d%d)" }) .. "%s*$"
  local words = { text:match(packed) }
  if #words == 0 then
    for word in text:gsub("%a+", " %0 "):gmatch "%w+" do
      words[#words + 1] = word
    end
  end
  if #words < #order or #words > #order and not settings.has_more then
    return nil
  end
  local part = { M = "1", D = "1" }
  for k = 1, #order do
    part[order:sub(k, k)] = words[k]
  end
  local year, month, day = tonumber(part.Y:match "^%d%d%d%d$" or ""), month_number(part.M), tonumber(part.D)
  if settings.last_year and part.Y:find "^%d%d$" then
    year = settings.last_year - (settings.last_year - tonumber(part.Y)) % 100
  end
  return year and month and day and date.days(year, month, day) or nil
end

return date
