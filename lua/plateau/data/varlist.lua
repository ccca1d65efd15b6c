-- Variable lists: `age i.rx ib(Obs).arm ENSG* g1-g20 HLA-A "white cells"`, or an array of exact names.
-- A word that is a variable's name always means that variable, whatever characters it holds.

local codes = require "plateau.base.codes"
local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.Variable
---@field name string
---@field factor boolean
---@field base? string the base level that `ib(level).` chose
---@field wildcard boolean it came from a wildcard or a range

---@class plateau.VarlistSettings
---@field numeric_only? boolean wildcards and ranges pass over text and dates
---@field with_outcome? boolean the outcome is a variable like any other, as for `keep` and `summarize`

local varlist = {}

local LONGEST_PATTERN = 1000
local MOST_SINGLES = 100

---@param word string
---@return string
local function brief(word)
  return text.shorten(text.plain(word), 60)
end

---The factor prefix at a position: `i.`, `ib2.`, `ib(Obs).` or, for a continuous variable, `c.`.
---@param source string
---@param at integer
---@return integer after
---@return boolean factor
---@return string? base
local function read_prefix(source, at)
  local start = source:sub(at, at + LONGEST_PATTERN)
  -- Quotes let a level's own parentheses be unbalanced, as in (40,60].
  local base, after = start:match '^ib%("(.-)"%)%.()'
  if base then
    return at + after - 1, true, base
  end
  base, after = start:match "^ib(%b())%.()"
  if base then
    return at + after - 1, true, base:sub(2, -2)
  end
  base, after = source:match("^ib(%d+)%.()", at)
  if base then
    return after, true, base
  end
  local letter = source:match("^([ic])%.", at)
  return letter and at + 2 or at, letter == "i"
end

---The text between a quote and its partner. A doubled quote stands for one.
---@param source string
---@param at integer the opening quote
---@return string? content nil if the quote is never closed
---@return integer after
function varlist.read_quoted(source, at)
  local quote, close = source:sub(at, at), at ---@type string, integer?
  repeat
    close = source:find(quote, close + 1, true)
    if not close then
      return nil, #source + 1
    end
    close = close + 1
  until source:sub(close, close) ~= quote
  return source:sub(at + 1, close - 2):gsub(quote .. quote, quote), close
end

---@alias plateau.VarlistWord { text: string, exact: boolean, factor: boolean, base: string? }

---@param d plateau.Frame
---@param source string
---@param at integer
---@return plateau.VarlistWord
---@return integer after
local function read_word(d, source, at)
  local whole, after = source:match("^(%S+)()", at)
  if d.columns[whole] then
    return { text = whole, exact = true, factor = false }, after
  end
  local start, factor, base = read_prefix(source, at)
  local quoted = source:find("^[\"'`]", start) ~= nil
  local word
  if quoted then
    word, after = varlist.read_quoted(source, start)
    if not word then
      errors.raise("a quote is not closed in the variable list: %s", brief(source:sub(at)))
    end
  else
    word, after = source:match("^(%S*)()", start)
  end
  return { text = word, exact = quoted, factor = factor, base = base }, after
end

---@param d plateau.Frame
---@param name string
---@return plateau.VarlistWord
local function exact_word(d, name)
  local start, factor, base = read_prefix(name, 1)
  if d.columns[name] or not d.columns[name:sub(start)] then
    return { text = name, exact = true, factor = false }
  end
  return { text = name:sub(start), exact = true, factor = factor, base = base }
end

---@param d plateau.Frame
---@param source string|string[]
---@return plateau.VarlistWord[]
local function read_words(d, source)
  if type(source) == "table" then
    return list.map(source, function(name)
      if type(name) ~= "string" then
        errors.raise("a list of variables holds names, not a %s", type(name))
      end
      return exact_word(d, name)
    end)
  elseif type(source) ~= "string" then
    errors.raise("a list of variables is a text or an array of names, not a %s", type(source))
  elseif d.columns[source] then
    return { exact_word(d, source) }
  end
  local words, at = {}, source:find "%S"
  while at do
    words[#words + 1], at = read_word(d, source, at)
    at = source:find("%S", at)
  end
  return words
end

---A test for names. The pieces between stars are found from left to right, so nothing backtracks.
---@param glob string with `*` for any characters and `?` for one
---@return fun(name: string): boolean
function varlist.matcher(glob)
  if #glob > LONGEST_PATTERN or select(2, glob:gsub("%?", "")) > MOST_SINGLES then
    errors.raise("the wildcard %s is too long", brief(glob))
  end
  local pieces = {}
  for piece in (glob:gsub("%*+", "*") .. "*"):gmatch "([^*]*)%*" do
    pieces[#pieces + 1] = piece:gsub("[%p\0]", "%%%0"):gsub("%%%?", "[^\x80-\xBF][\x80-\xBF]*")
  end
  pieces[1] = "^" .. pieces[1]
  pieces[#pieces] = pieces[#pieces] .. "$"
  pieces = list.filter(pieces, function(piece)
    return piece ~= "^" and piece ~= "$"
  end)
  local find = string.find
  return function(name)
    local last = 0 ---@type integer?
    for k = 1, #pieces do
      local _, found = find(name, pieces[k], last + 1)
      if not found then
        return false
      end
      last = found
    end
    return true
  end
end

---The names from one variable to another, if the word is such a range.
---@param d plateau.Frame
---@param word string
---@return string[]?
local function range(d, word)
  local from, to
  for at in word:gmatch "()%-" do
    local left, right = word:sub(1, at - 1), word:sub(at + 1)
    if d.columns[left] and d.columns[right] then
      if from then
        errors.raise("the range %s can be read in two ways; name its variables one by one", brief(word))
      end
      from, to = left, right
    end
  end
  if not from then
    return nil
  end
  local first, last
  for j, name in ipairs(d.order) do
    first, last = name == from and j or first, name == to and j or last
  end
  if first > last then
    errors.raise("'%s' comes after '%s'; write the range as %s-%s", from, to, to, from)
  end
  return table.move(d.order, first, last, 1, {})
end

---The names that a wildcard or a range covers; nil for any other word.
---@param d plateau.Frame
---@param word plateau.VarlistWord
---@return string[]?
local function covered(d, word)
  if word.exact or d.columns[word.text] then
    return nil
  elseif #word.text > LONGEST_PATTERN then
    errors.raise("the word %s is too long for a wildcard or a range; separate variables with spaces", brief(word.text))
  elseif word.text == "_all" then
    return d.order
  elseif word.text:find "[*?]" then
    return list.filter(d.order, varlist.matcher(word.text))
  end
  return range(d, word.text)
end

---Raises unless the word is a variable, with a hint for the habits that Stata and R leave.
---@param d plateau.Frame
---@param word plateau.VarlistWord
local function check_exists(d, word)
  if not (word.exact or d.columns[word.text]) then
    local before, mark = word.text:match "^([^,#+]*)([,#+])"
    if before == "" or d.columns[before] then
      local advice = mark == "#" and "only forced-in terms can be interactions" or "separate variables with spaces"
      errors.raise("there is no variable '%s'; %s", brief(word.text), advice)
    elseif word.text:find "^%-" and d.columns[word.text:sub(2)] then
      local advice = "drop leaves a variable out, and sort has the option descending"
      errors.raise("a variable list takes no minus sign, as in '%s'; %s", brief(word.text), advice)
    end
  end
  d:find(word.text)
end

---@param d plateau.Frame
---@param glob string a wildcard or range that offers no usable variable
---@param names string[] those that it covers
---@return string
local function what_it_matches(d, glob, names)
  if names[1] then
    return "only " .. text.some(names, 3) .. ", which cannot be used here"
  end
  local matches = varlist.matcher(glob:lower())
  local in_any_case = list.filter(d.order, function(name)
    return matches(name:lower())
  end)
  return "no variable" .. (in_any_case[1] and "; case matters, as in " .. text.some(in_any_case, 1) or "")
end

---The variables of a list, each once, in order of first mention.
---@param d plateau.Frame
---@param source string|string[]|nil
---@param settings? plateau.VarlistSettings
---@return plateau.Variable[]
function varlist.expand(d, source, settings)
  settings = settings or {}
  local of_outcome = not settings.with_outcome and d.outcome and require("plateau.data.outcome").names(d.outcome)
  local in_outcome = list.positions(of_outcome or {})
  local words, variables, seen = read_words(d, source or {}), {}, {}

  local function add(name, word, wildcard)
    if not seen[name] then
      local variable = { name = name, wildcard = wildcard } -- half the size of one with all four fields
      if word.factor then
        variable.factor, variable.base = true, word.base
      end
      variables[#variables + 1] = variable
      -- Nothing can repeat the last word's names, which are often a whole genome.
      if word ~= words[#words] then
        seen[name] = variable
      end
    elseif word.factor or not wildcard then
      local known = seen[name]
      known.factor, known.base = known.factor or word.factor, known.base or word.base
      known.wildcard = known.wildcard and wildcard
    end
  end

  local function is_offered(name, word)
    if in_outcome[name] then
      return false
    end
    -- A gene with one spoiled cell stays in, so that the model names the cell and does not lose the gene.
    local found = d.columns[name]
    local any_type = not settings.numeric_only or word.factor
    return any_type or found.type == "number" or found.type == "text" and column.is_spoiled_number(found)
  end

  for _, word in ipairs(words) do
    local names = covered(d, word)
    if names then
      local offered = false
      for j = 1, #names do
        if is_offered(names[j], word) then
          offered = true
          add(names[j], word, true)
        end
      end
      if not offered then
        codes.raise(
          codes.NO_VARIABLE,
          "the pattern %s matches %s",
          brief(word.text),
          what_it_matches(d, word.text, names)
        )
      end
    else
      check_exists(d, word)
      if in_outcome[word.text] then
        errors.raise("'%s' is part of the outcome, so it cannot also be a predictor", word.text)
      end
      add(word.text, word, false)
    end
  end
  return variables
end

---A variable as an entry of an array of names, with its factor prefix.
---@param variable plateau.Variable
---@return string
function varlist.spell(variable)
  local base = variable.base
  local prefix = base and (base:find '[()"]' and 'ib("%s").' or "ib(%s)."):format(base)
    or variable.factor and "i."
    or ""
  return prefix .. variable.name
end

---Only the names, with the outcome allowed: for managing and describing data.
---@param d plateau.Frame
---@param source string|string[]|nil nil is every variable
---@return string[]
function varlist.names(d, source)
  if source == nil then
    return d:names()
  end
  return list.pluck(varlist.expand(d, source, { with_outcome = true }), "name")
end

---As `varlist.names`, for a step that needs at least one.
---@param d plateau.Frame
---@param source string|string[]|nil
---@param owner string
---@return string[]
function varlist.required(d, source, owner)
  local names = varlist.names(d, source or {})
  if #names == 0 then
    errors.raise("%s: name at least one variable", owner)
  end
  return names
end

return varlist
