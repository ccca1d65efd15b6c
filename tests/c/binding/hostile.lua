-- Records a real call of every primitive, then repeats it with each argument and field spoiled in turn.
-- Any result or error is right; the sanitizers and the program's survival judge.
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local shell = require "support.shell"

local CALLS_A_PRIMITIVE = 2
local primitives, calls = options.merge(core), {}
local vector, array = core.vector, core.array

for name, primitive in pairs(primitives) do
  calls[name] = {}
  core[name] = function(...)
    if #calls[name] < CALLS_A_PRIMITIVE then
      table.insert(calls[name], table.pack(...))
    end
    return primitive(...)
  end
end

local folder = shell.run("mktemp -d"):match "[^\n]+"
dofile "tests/c/binding/tour.lua"(folder)

local function is_vector(value)
  return type(value) == "userdata" and getmetatable(value).__name == "plateau.vector"
end

-- Text stays inside the scratch folder, since some arguments are files to write.
local STRANGERS =
  { false, -1, 0, 0.5, 0 / 0, math.huge, 1 << 40, "", folder .. "/x", {}, { {} }, { 1 }, vector {}, io.stdout }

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
for _, name in ipairs(list.keys(primitives)) do
  assert(#calls[name] > 0, name .. " is not called in tests/c/binding/tour.lua")
  for _, arguments in ipairs(calls[name]) do
    local count = arguments.n
    arguments.n = nil
    spoil_each(arguments, function(where, how)
      if tracing then
        io.stderr:write(where, " ", how, "\n")
      end
      pcall(primitives[name], table.unpack(arguments, 1, count))
    end, 1, name)
  end
end
shell.run("rm -rf " .. shell.quote(folder))
