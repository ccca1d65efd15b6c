-- A number that changes whenever a piece of a study does, so that old results are never taken for new ones.

local core = require "plateau.core"
local list = require "plateau.base.list"

local CHUNK = 200

---@param vector plateau.Vector
---@return string
local function vector_text(vector)
  local values, pieces = core.array(vector), {}
  for first = 1, #values, CHUNK do
    local last = math.min(#values, first + CHUNK - 1)
    pieces[#pieces + 1] = ("<" .. ("d"):rep(last - first + 1)):pack(table.unpack(values, first, last))
  end
  return table.concat(pieces)
end

---A function that gives the fingerprint of any value. It remembers tables, so that a large frame is read once.
---@return fun(value: any): integer
return function()
  local known = {}
  for name, module in pairs(package.loaded) do
    -- A module counts by its name alone: what it holds depends on what has run.
    local code = core.derive_seed(0, "module", name)
    known[module] = (type(module) == "table" or type(module) == "function") and math.min(code, known[module] or code)
      or nil
  end
  local fingerprint

  ---@param value any
  ---@return string
  local function contents(value)
    local parts = {}
    if type(value) == "table" then
      local keys = {}
      for key in pairs(value) do
        keys[fingerprint(key)] = key
      end
      parts = list.map(list.keys(keys), function(code)
        return code .. "=" .. fingerprint(value[keys[code]])
      end)
    elseif type(value) == "function" then
      local info = debug.getinfo(value, "Su")
      parts[1] = info.what == "C" and "C" or string.dump(value, true)
      for k = 1, info.what == "C" and 0 or info.nups do
        local name, captured = debug.getupvalue(value, k)
        parts[k + 1] = name == "_ENV" and "" or fingerprint(captured)
      end
    elseif type(value) == "userdata" then
      local is_vector, bytes = pcall(vector_text, value)
      parts[1] = is_vector and bytes or ""
    end
    return table.concat(parts, ",")
  end

  function fingerprint(value)
    local kind = type(value)
    if kind == "number" then
      return core.derive_seed(0, kind, math.tointeger(value) or ("<d"):pack(value))
    elseif kind == "string" or kind == "boolean" or kind == "nil" then
      return core.derive_seed(0, kind, tostring(value))
    elseif not known[value] then
      known[value] = 0 -- what a cycle sees
      known[value] = core.derive_seed(0, kind, contents(value))
    end
    return known[value]
  end
  return fingerprint
end
