-- The record of what plateau has written in an output folder. A file is plateau's, to overwrite or to remove, only if
-- the record names it and its content is still what was written.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local json = require "plateau.io.json"
local list = require "plateau.base.list"

---@class plateau.Ledger
---@field folder string
---@field owner string the function whose output this is
---@field exists boolean whether the folder has a record
---@field digests table<string, integer|true> by name within the folder; true while the content is not yet known
local Ledger = {}
Ledger.__index = Ledger

local ledger = {}

local FORMAT = "plateau output"

---@param self plateau.Ledger
---@return string
local function record_of(self)
  return ("%s/.plateau-%s.json"):format(self.folder, self.owner)
end

---@param name any
---@return boolean
local function stays_inside(name)
  return type(name) == "string" and not ("/" .. name .. "/"):find "/%.*/"
end

---@param folder string
---@param owner string
---@return plateau.Ledger
function ledger.open(folder, owner)
  if files.exists(folder) and not files.is_folder(folder) then
    errors.raise("%s: %s is a file; 'out' names a folder", owner, folder)
  end
  local self = setmetatable({ folder = folder, owner = owner, digests = {} }, Ledger)
  self.exists = files.exists(record_of(self))
  if self.exists then
    local record = json.read(record_of(self))
    if type(record) ~= "table" or record.format ~= FORMAT or type(record.files) ~= "table" then
      errors.raise("%s: %s is damaged; choose another folder", owner, record_of(self))
    end
    for name, digest in pairs(record.files) do
      self.digests[name] = stays_inside(name) and digest or nil
    end
  end
  return self
end

---@param name string
---@return string
function Ledger:path(name)
  return self.folder .. "/" .. name
end

function Ledger:save()
  files.make_folder(self.folder)
  json.write(record_of(self), { format = FORMAT, version = 1, files = self.digests }, { replace = true })
  self.exists = true
end

---Takes over a file that plateau is known to have written before it kept these records.
---@param name string
function Ledger:adopt(name)
  if stays_inside(name) and files.exists(self:path(name)) and not files.is_folder(self:path(name)) then
    self.digests[name] = files.digest(self:path(name))
  end
end

---@param name string
---@return boolean
function Ledger:owns(name)
  local digest, path = self.digests[name], self:path(name)
  return digest ~= nil
    and files.exists(path)
    and not files.is_folder(path)
    and (digest == true or digest == files.digest(path))
end

---Raises if writing any of these would destroy somebody's work or one of the inputs.
---@param names string[]
---@param inputs? string[] paths
function Ledger:check(names, inputs)
  for _, name in ipairs(names) do
    local path = self:path(name)
    for _, input in ipairs(inputs or {}) do
      if files.same(path, input) then
        errors.raise("%s: %s is an input and would be overwritten; choose another folder for 'out'", self.owner, path)
      end
    end
    if files.exists(path) and not self:owns(name) then
      local kind = self.owner == "study" and "a study's" or "an analysis's"
      local cause = self.digests[name] and "has changed since plateau wrote it" or "exists and is not " .. kind
      errors.raise("%s: %s %s; move it, or choose another folder for 'out'", self.owner, path, cause)
    end
  end
end

---Writes a new set of files in place of the last. Those that are no longer needed go, unless they have been changed.
---@param outputs { name: string, write: fun(path: string) }[] in the order of writing; each may overwrite its path
---@return string[] names
function Ledger:replace(outputs)
  local names = list.pluck(outputs, "name")
  self:check(names)
  -- The last file may describe the others, so it goes first and comes last.
  local obsolete = list.without(list.keys(self.digests), list.first(names, #names - 1))
  for _, name in ipairs(obsolete) do
    if self:owns(name) then
      files.remove(self:path(name))
    end
    self.digests[name] = nil
  end
  for _, output in ipairs(outputs) do
    local path, before = self:path(output.name), self.digests[output.name]
    self.digests[output.name] = true -- a kill between the write and its record must not disown the file
    self:save()
    files.make_folder(path:match "(.*)/")
    local written, problem = pcall(output.write, path)
    self.digests[output.name] = written and files.digest(path) or before
    if not written then
      self:save()
      error(problem, 0)
    end
  end
  self:save()
  return names
end

return ledger
