-- A frame is a table of named, typed columns. It never changes: methods return a new one that shares columns.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"

---@class plateau.Frame
---@field size integer the number of rows
---@field order string[] the names, in order
---@field columns table<string, plateau.Column>
---@field source? string the file that it came from, for messages
---@field rearranged? boolean its rows are no longer the file's
---@field unmatched? { left: string[], right: string[] } the keys that the merge which made this frame could not match
---@field outcome? plateau.DeclaredOutcome what `stset` declared
---@field notes? string[] what the step that made this frame has to tell the user, such as renamed columns
---@field stset fun(self: plateau.Frame, ...): plateau.Frame
---@field keep fun(self: plateau.Frame, ...): plateau.Frame
---@field drop fun(self: plateau.Frame, ...): plateau.Frame
---@field keep_if fun(self: plateau.Frame, ...): plateau.Frame
---@field drop_if fun(self: plateau.Frame, ...): plateau.Frame
---@field sort fun(self: plateau.Frame, ...): plateau.Frame
---@field rename fun(self: plateau.Frame, ...): plateau.Frame
---@field generate fun(self: plateau.Frame, ...): plateau.Frame
---@field replace fun(self: plateau.Frame, ...): plateau.Frame
---@field destring fun(self: plateau.Frame, ...): plateau.Frame
---@field encode fun(self: plateau.Frame, ...): plateau.Frame
---@field decode fun(self: plateau.Frame, ...): plateau.Frame
---@field append fun(self: plateau.Frame, ...): plateau.Frame
---@field merge fun(self: plateau.Frame, ...): plateau.Frame
---@field filter fun(self: plateau.Frame, ...): plateau.Frame
---@field describe fun(self: plateau.Frame, ...): table
---@field list fun(self: plateau.Frame, ...): table
---@field summarize fun(self: plateau.Frame, ...): table
---@field tabulate fun(self: plateau.Frame, ...): table
---@field table1 fun(self: plateau.Frame, ...): table
local Frame = result.class "frame"

local frame = { Frame = Frame }

---@param names string[]
---@param sources any[] one for each name: a column, a vector, or an array of numbers, booleans or strings
---@return plateau.Frame
function frame.new(names, sources)
  if type(names) ~= "table" or type(sources) ~= "table" or #names ~= #sources or #names == 0 and next(names) then
    errors.raise 'frame: give names and as many columns, as in plateau.frame({ "age", "arm" }, { ages, arms })'
  end
  local columns, size = {}, nil
  for j, name in ipairs(names) do
    if type(name) ~= "string" then
      errors.raise("frame: a column's name is text, not a %s", type(name))
    elseif columns[name] then
      errors.raise("two columns are named '%s'; rename one", name)
    end
    columns[name] = column.from(sources[j], name)
    local length = #columns[name].values
    size = size or length
    if length ~= size then
      errors.raise("column '%s' has %d rows, but '%s' has %d", name, length, names[1], size)
    end
  end
  return setmetatable({ size = size or 0, order = list.concat(names), columns = columns }, Frame)
end

---A frame from records such as { gene = "TP53", w = 1.5 }. An absent field is missing.
---@param names string[]
---@param records table<string, any>[]
---@return plateau.Frame
function frame.from_records(names, records)
  local sources = list.map(names, function(name)
    local missing = 0 / 0 ---@type number|string
    for _, record in ipairs(records) do
      missing = type(record[name]) == "string" and "" or missing
    end
    return list.map(records, function(record)
      local value = record[name]
      return value == true and 1 or value == false and 0 or value or missing
    end)
  end)
  return frame.new(names, sources)
end

---Raises unless the value is a frame.
---@param value any
---@param owner string the function, for the message
function frame.check(value, owner)
  if result.kind(value) ~= "frame" then
    errors.raise(
      "%s: the data must be a frame, as from plateau.read, not a %s",
      owner,
      result.kind(value) or type(value)
    )
  end
end

---A copy with some fields changed, and without this frame's notes.
---@param changes table
---@return plateau.Frame
function Frame:derive(changes)
  local copy = options.merge(self, changes)
  copy.notes, copy.unmatched = changes.notes, changes.unmatched
  return setmetatable(copy, Frame)
end

---@return integer
function Frame:nrow()
  return self.size
end

---@return string[]
function Frame:names()
  return list.concat(self.order)
end

---The typed column, or an error that suggests the nearest name.
---@param name string
---@return plateau.Column
function Frame:find(name)
  if not self.columns[name] then
    local where = self.source and " in " .. self.source or ""
    local hint = self.columns[tostring(name):match "^(%S+)%s"] and "; give one variable, not a list"
    errors.raise("there is no variable '%s'%s%s", name, where, hint or errors.suggest(tostring(name), self.order))
  end
  return self.columns[name]
end

---A column as a Lua array. A missing number is NaN, and missing text is "".
---@param name string
---@return number[]|string[]
function Frame:column(name)
  local source = self:find(name)
  if source.type ~= "text" then
    return core.array(source.values)
  end
  return list.map(source.values, function(_, row)
    return column.get(source, row)
  end)
end

---"row 7 of 'wbc' in train.csv", for messages.
---@param name string
---@param row integer
---@return string
function Frame:cell(name, row)
  return ("row %d of '%s'%s"):format(row, name, self.source and not self.rearranged and " in " .. self.source or "")
end

---@param names string[]
---@return plateau.Vector[]
function Frame:vectors(names)
  local vectors, columns = {}, self.columns
  for j = 1, #names do
    vectors[j] = (columns[names[j]] or self:find(names[j])).values
  end
  return vectors
end

---The frame with these columns, each in its namesake's place or else at the end.
---@param names string[]
---@param sources plateau.Column[] of the frame's length
---@param notes? string[]
---@return plateau.Frame
function Frame:with(names, sources, notes)
  if #names == 0 then
    return self:derive { notes = notes }
  end
  local order, columns = list.concat(self.order), options.merge(self.columns)
  for j, name in ipairs(names) do
    order[#order + 1] = not columns[name] and name or nil
    columns[name] = sources[j]
  end
  return self:derive { order = order, columns = columns, notes = notes }
end

---The given rows, in the given order.
---@param rows integer[]
---@return plateau.Frame
function Frame:take(rows)
  local columns = {}
  for j, values in ipairs(core.take(self:vectors(self.order), self.size, rows)) do
    columns[self.order[j]] = column.with_values(self.columns[self.order[j]], values)
  end
  return self:derive { size = #rows, columns = columns, rearranged = true }
end

result.delegate(Frame, "data", {
  stset = { "outcome", "stset" },
  keep = { "arrange", "keep" },
  drop = { "arrange", "drop" },
  keep_if = { "arrange", "keep_if" },
  drop_if = { "arrange", "drop_if" },
  sort = { "arrange", "sort" },
  rename = { "arrange", "rename" },
  generate = { "compute", "generate" },
  replace = { "compute", "replace" },
  destring = { "compute", "destring" },
  encode = { "compute", "encode" },
  decode = { "compute", "decode" },
  append = { "append", "run" },
  merge = { "merge", "run" },
  filter = { "recipe", "filter" },
  describe = { "summary", "describe" },
  list = { "summary", "list" },
  summarize = { "summary", "summarize" },
  tabulate = { "summary", "tabulate" },
  table1 = { "table1", "run" },
})

return frame
