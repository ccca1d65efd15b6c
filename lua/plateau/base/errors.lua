-- Errors for users: one line that names the cause and what to do, with no source position.

local errors = {}

---@param format string as for string.format
---@param ... any
---@return any # it never returns; this lets `value or errors.raise "..."` keep the value's type
function errors.raise(format, ...)
  error(format:format(...), 0)
end

---Whether a caught error came from Ctrl-C.
---@param caught any
---@return boolean
function errors.is_interrupt(caught)
  return type(caught) == "string" and (caught == "interrupted" or caught:find "interrupted!$" ~= nil)
end

---As `pcall`, but Ctrl-C passes through.
---@param action function
---@param ... any its arguments
---@return boolean succeeded
---@return any value its first result, or the error
---@return any ...
function errors.attempt(action, ...)
  local outcome = table.pack(pcall(action, ...))
  if not outcome[1] and errors.is_interrupt(outcome[2]) then
    error(outcome[2], 0)
  end
  return table.unpack(outcome, 1, outcome.n)
end

---Edits that turn one word into another, a swap of neighbours counting as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local before, previous = {}, {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local current = { [0] = i }
    for j = 1, #b do
      local cost = math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        cost = math.min(cost, before[j - 2] + 1)
      end
      current[j] = cost
    end
    before, previous = previous, current
  end
  return previous[#b]
end

local LONGEST_COMPARED = 40
local MOST_COMPARED = 50000

---The text "; did you mean 'x'?" for the nearest name, or "" if none is near.
---@param word string
---@param names string[]
---@return string
function errors.suggest(word, names)
  if #word > LONGEST_COMPARED then
    return ""
  end
  local lower, best = word:lower(), nil
  local limit = math.min(3, 1 + #word // 4) + 1
  for i = 1, math.min(#names, MOST_COMPARED) do
    local name = names[i]
    if math.abs(#name - #word) < limit then
      local edits = distance(lower, name:lower())
      if edits < limit then
        best, limit = name, edits
      end
    elseif not best and #word >= 3 and name:sub(1, #word):lower() == lower then
      best = name
    end
  end
  return best and ("; did you mean '%s'?"):format(best) or ""
end

return errors
