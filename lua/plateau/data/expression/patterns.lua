-- Regular expressions, in POSIX's extended form, which holds Stata's.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local operands = require "plateau.data.expression.operands"
local vector = require "plateau.data.vector"

---@type table<string, plateau.Function>
local patterns = {}

local LONGEST, MOST_COPIES = 1000, 1000
local CLASSES = { d = "[0-9]", D = "[^0-9]", s = "[[:space:]]", S = "[^[:space:]]", w = "[[:alnum:]_]", b = "\\b" }

---The pattern as the C library takes it. Whatever that would read otherwise than Stata, or could search for ever with,
---is refused.
---@param operand plateau.Operand
---@return string
local function posix(operand)
  local pattern = operands.fixed(operand) --[[@as string]]
  if not pattern or #pattern > LONGEST then
    errors.raise("a regular expression is one text in quotes, of up to %d characters", LONGEST)
  end
  local copies, outside = 1, pattern:gsub("\\.", "x"):gsub("%[%^?%]?[^%]]*%]", "x")
  for low, high in outside:gmatch "{(%d*),?(%d*)}" do
    copies = copies * math.max(tonumber(low) or 1, tonumber(high) or 1, 1)
  end
  copies = copies * 2 ^ select(2, outside:gsub("%)%+", ""))
  if copies > MOST_COPIES or outside:find "[*+?}][*+?{]" or outside:find "%(%?" or pattern:find "%[[^%]]*\\" then
    errors.raise "a regular expression cannot have (?, *?, a backslash inside [ ], or over 1,000 repeats"
  end
  return (
    pattern:gsub("\\(%w)", function(letter)
      return CLASSES[letter] or errors.raise("\\%s is not available in a regular expression", letter)
    end)
  )
end

---A function of each level, and where the pattern lies in it, as values for the rows.
---@param subject { levels: string[], values: plateau.Vector }
---@param pattern string
---@param part integer
---@param made fun(level: string, first: integer, last: integer): any
---@return any[] results for each level, and then for the empty text
---@return plateau.Vector positions of each row's result
local function searched(subject, pattern, part, made)
  local levels = list.concat(subject.levels, { "" })
  local first, last = core.find_pattern(levels, pattern, part)
  local results = list.map(levels, function(level, k)
    return made(level, math.floor(first[k]), math.floor(last[k]))
  end)
  return results, vector.of({ "otherwise", subject.values, #levels }, #subject.values)
end

---@param results string[]
---@param positions plateau.Vector
---@return plateau.Vector
---@return string[]
local function as_text(results, positions)
  local codes, levels = core.intern_texts(results, {})
  return vector.at(codes, positions), levels
end

patterns["regexm,ustrregexm,regexmatch"] = {
  signatures = "tt>n",
  searches = true,
  across_rows = true,
  whole = function(scope, arguments)
    local subject = { levels = arguments[1].levels, values = scope:vector(arguments[1].formula) }
    scope.seen.match = { subject = subject, pattern = posix(arguments[2]), is_whole = not scope.rows }
    local results, positions = searched(subject, scope.seen.match.pattern, 0, function(_, first)
      return first > 0 and 1 or 0
    end)
    return vector.at(core.vector(results), positions)
  end,
}

patterns["regexs,ustrregexs,regexcapture"] = {
  signatures = "n>t",
  across_rows = true,
  whole = function(scope, arguments)
    local match, part = scope.seen.match, math.tointeger(operands.fixed(arguments[1])) or -1
    if not match or part < 0 or part > 9 then
      errors.raise 'regexs takes 0 to 9, after regexm on the same line: generate n = regexs(1) if regexm(s, "([0-9]+)")'
    end
    local values = match.is_whole and scope:chosen(match.subject.values) or match.subject.values
    return as_text(searched({ levels = match.subject.levels, values = values }, match.pattern, part, string.sub))
  end,
}

---@param scope plateau.Scope
---@param arguments plateau.Operand[]
---@return { levels: string[], values: plateau.Vector } subject
---@return string pattern
---@return string new
local function replacing(scope, arguments)
  local new = operands.fixed(arguments[3]) --[[@as string]]
  if not new or new:find "%$%d" then
    errors.raise "a match is replaced with one text in quotes; for its parts, use regexs"
  end
  return { levels = arguments[1].levels, values = scope:vector(arguments[1].formula) }, posix(arguments[2]), new
end

patterns["regexr,ustrregexrf,regexreplace"] = {
  signatures = "ttt>t",
  across_rows = true,
  whole = function(scope, arguments)
    local subject, pattern, new = replacing(scope, arguments)
    return as_text(searched(subject, pattern, 0, function(level, first, last)
      return first > 0 and level:sub(1, first - 1) .. new .. level:sub(last + 1) or level
    end))
  end,
}

local LONGEST_TEXT = 32767

---Each round searches what the last match left of each text.
---@param levels string[]
---@param pattern string
---@param new string
---@return string[]
local function all_replaced(levels, pattern, new)
  local results, rests, open = {}, list.concat(levels), list.range(#levels)
  while open[1] do
    local first, last = core.find_pattern(rests, pattern, 0)
    local still, left = {}, {}
    for k, place in ipairs(open) do
      local rest, done, from, to = rests[k], results[place] or "", math.floor(first[k]), math.floor(last[k])
      if from > 0 and (to < from or #done > LONGEST_TEXT or new ~= "" and not utf8.len(rest:sub(from, to))) then
        errors.raise "ustrregexra met a match that is empty or is part of a letter, or made too long a text"
      end
      results[place] = done .. (from > 0 and rest:sub(1, from - 1) .. new or rest)
      if from > 0 and to < #rest then
        still[#still + 1], left[#left + 1] = place, rest:sub(to + 1)
      end
    end
    open, rests = still, left
  end
  return results
end

patterns["ustrregexra,regexreplaceall"] = {
  signatures = "ttt>t",
  across_rows = true,
  whole = function(scope, arguments)
    local subject, pattern, new = replacing(scope, arguments)
    if pattern:gsub("%[%^", ""):find "%^" or pattern:find "\\b" then
      errors.raise "ustrregexra cannot take ^ or \\b; use regexr"
    end
    return as_text(all_replaced(subject.levels, pattern, new), subject.values)
  end,
}

return patterns
