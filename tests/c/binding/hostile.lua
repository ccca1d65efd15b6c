-- Repeats real calls of every primitive with each argument and field spoiled in turn.
-- Any result or error is right; the sanitizers and the program's survival judge. PLATEAU_TRACE=1 names each attempt.
local calls = require "c.binding.calls"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local vector, array = core.vector, core.array

local function is_vector(value)
  return type(value) == "userdata" and getmetatable(value).__name == "plateau.vector"
end

local STRANGERS = { false, -1, 0, 0.5, 0 / 0, math.huge, 1 << 40, "", "x", {}, { {} }, { 1 }, vector {}, io.stdout }

local function spoiled_values(value)
  local values = list.concat(STRANGERS)
  if math.type(value) == "integer" then
    list.append(values, { value + 1, value - 1, 1 })
  elseif type(value) == "table" and #value > 0 then
    list.append(values, { { table.unpack(value, 2) }, list.concat(value, { value[1] }) })
  elseif is_vector(value) then
    values[#values + 1] = vector { table.unpack(array(value), 2) }
    for _, number in ipairs { 0 / 0, math.huge, -1, 0, 1, 1e300 } do
      local one, all = array(value), {}
      for i in ipairs(one) do
        all[i] = number
      end
      one[#one] = one[1] and number
      list.append(values, { vector(one), vector(all) })
    end
  end
  return values
end

-- Of a long array, the first and last elements stand for all.
local function spoil_each(holder, attempt, depth, trail)
  for key, value in pairs(options.merge(holder)) do
    if depth == 1 or math.type(key) ~= "integer" or key == 1 or key == #holder then
      local where = trail .. "." .. key
      holder[key] = nil
      attempt(where, "nil")
      for k, spoiled in ipairs(spoiled_values(value)) do
        holder[key] = spoiled
        attempt(where, k)
      end
      holder[key] = value
      if type(value) == "table" and depth < 5 then
        spoil_each(value, attempt, depth + 1, where)
      end
    end
  end
end

local tracing = os.getenv "PLATEAU_TRACE"
for _, call in ipairs(calls) do
  local arguments, count = call.arguments, call.arguments.n
  arguments.n = nil
  spoil_each(arguments, function(where, how)
    if tracing then
      io.stderr:write(where, " ", how, "\n")
    end
    pcall(call.run, table.unpack(arguments, 1, count))
  end, 1, call.name)
end
