-- The errors that Stata raises too, with its return codes. `capture` keeps only these quiet.

local codes = {
  WRONG_KIND = 7,
  FALSE_ASSERTION = 9,
  EXISTS = 110,
  NO_VARIABLE = 111,
  OTHER = 198,
  NOT_UNIQUE = 459,
  NO_FILE = 601,
  FILE_EXISTS = 602,
  NOT_PRESERVED = 622,
  NO_FOLDER = 693,
}

local latest = { message = "" }

---As `errors.raise`.
---@param code integer? nil if Stata would not have stopped
---@param format string
---@param ... any
---@return any # it never returns
function codes.raise(code, format, ...)
  latest = { code = code, message = format:format(...) }
  error(latest.message, 0)
end

---The code of the error just caught, if it was raised with one.
---@param caught any
---@return integer?
function codes.of(caught)
  local found = tostring(caught):find(latest.message, 1, true) and latest.code or nil
  latest = { message = "" }
  return found
end

return codes
