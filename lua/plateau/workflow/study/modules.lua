-- The user's own code that a task may have run: modules, and files given to dofile or loadfile. A result holds their
-- digests, and counts only while these are the same.

local core = require "plateau.core"
local files = require "plateau.io.files"
local list = require "plateau.base.list"

local modules = {}

local STANDARD = list.positions(list.words "_G coroutine debug io math os package string table utf8 plateau")

---A loaded module keeps the digest that its file had when it was first seen, since later edits do not reach it.
local first_seen = setmetatable({}, { __mode = "k" })

---@param value any a module that has no file
---@return integer
local function digest_of_functions(value)
  local dumps = {}
  for _, field in pairs(type(value) == "table" and value or { value }) do
    local is_lua = type(field) == "function" and debug.getinfo(field, "S").what ~= "C"
    dumps[#dumps + 1] = is_lua and string.dump(field, true) or nil
  end
  table.sort(dumps)
  return core.derive_seed(0, table.concat(dumps))
end

---@param name string a module's, or "@" and a file's
---@return integer? nil if it is not to be found here
local function digest_of(name)
  local value = package.loaded[name]
  if first_seen[value] then
    return first_seen[value]
  end
  local path = name:match "^@(.*)" or package.searchpath(name, package.path) or package.searchpath(name, package.cpath)
  local digest = path and files.exists(path) and files.digest(path) or value and digest_of_functions(value)
  if type(value) == "table" or type(value) == "function" then
    first_seen[value] = digest
  end
  return digest
end

---What is known of the user's code during one run.
---@class plateau.StudyModules
---@field digests table<string, integer|false>
---@field files table<string, true> names of the files that were loaded
local Modules = {}
Modules.__index = Modules

---@return plateau.StudyModules
function modules.new()
  return setmetatable({ digests = {}, files = {} }, Modules)
end

---@param name string
---@return integer|false
function Modules:digest(name)
  if self.digests[name] == nil then
    self.digests[name] = digest_of(name) or false
  end
  return self.digests[name]
end

---Has the dofile and loadfile of an environment note what they load.
---@param environment table
function Modules:watch(environment)
  for name, original in pairs { dofile = dofile, loadfile = loadfile } do
    environment[name] = function(path, ...)
      if type(path) == "string" and self:digest("@" .. path) then
        self.files["@" .. path] = true
      end
      return original(path, ...)
    end
  end
end

---@return table<string, integer> digests of all that has been loaded so far
function Modules:loaded()
  local digests = {}
  for _, names in ipairs { package.loaded, self.files } do
    for name in pairs(names) do
      if type(name) == "string" and not (STANDARD[name] or name:find "^plateau%.") then
        digests[name] = self:digest(name) or nil
      end
    end
  end
  return digests
end

---Code that cannot be found, as when results are collected on another machine, cannot have added newer results either.
---@param digests table<string, integer>
---@return boolean
function Modules:unchanged(digests)
  for name, digest in pairs(digests) do
    if (self:digest(tostring(name)) or digest) ~= digest then
      return false
    end
  end
  return true
end

return modules
