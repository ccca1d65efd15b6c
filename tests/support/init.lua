-- What many specs need: the shared data, scratch files and a few assertions.
local assert = require "luassert"

local shell = require "support.shell"

local support = { shared = shell.shared, quote = shell.quote, run = shell.run }

function support.read_file(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function support.write_file(path, content)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(content))
  return path
end

function support.reference(name)
  return require("dkjson").decode(support.read_file(support.shared("reference/" .. name .. ".json")))
end

-- local it_shared = support.needs_shared(it, pending): tests that are pending without the folder, but fail in CI.
function support.needs_shared(it, pending)
  local marker <close> = io.open(support.shared "README.md")
  if marker then
    return it
  end
  return function(name)
    if os.getenv "CI" ~= "true" then
      return pending(name .. " (needs PLATEAU_SHARED)")
    end
    it(name, function()
      error("the shared data are not in " .. support.shared "" .. "; set PLATEAU_SHARED")
    end)
  end
end

local scratch, scratch_count = nil, 0

-- A new, empty folder that is removed when the tests end.
function support.folder()
  scratch = scratch
    or setmetatable({ path = support.run("mktemp -d"):match "[^\n]+" }, {
      __gc = function(self)
        os.execute("rm -rf " .. support.quote(self.path))
      end,
    })
  scratch_count = scratch_count + 1
  local path = scratch.path .. "/" .. scratch_count
  assert(os.execute("mkdir " .. support.quote(path)))
  return path
end

-- Asserts that numbers, or tables and vectors of them, agree key by key. NaN agrees only with NaN.
function support.near(expected, actual, tolerance, where)
  where = where or "value"
  if type(expected) == "userdata" then
    expected = require("plateau.core").array(expected)
  end
  if type(expected) ~= "table" then
    local same = expected == actual or (expected ~= expected and actual ~= actual)
    local close = same or type(actual) == "number" and math.abs(expected - actual) <= tolerance
    return assert.is_true(close, ("%s: expected %s, got %s"):format(where, expected, actual))
  end
  for key, value in pairs(expected) do
    support.near(value, actual[key], tolerance, where .. "." .. tostring(key))
  end
  for key in pairs(type(actual) == "table" and actual or require("plateau.core").array(actual)) do
    assert.is_not_nil(expected[key], ("%s.%s: not expected"):format(where, key))
  end
end

-- Asserts that the function raises a message that holds each of the given texts.
function support.raises(action, ...)
  local succeeded, message = pcall(action)
  assert.is_false(succeeded, "expected an error")
  for _, part in ipairs { ... } do
    assert.matches(part, message, 1, true)
  end
end

return support
