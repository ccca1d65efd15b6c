-- Files and folders. Each failure is an error that names the path.

local core = require "plateau.core"
local errors = require "plateau.base.errors"

local files = {}

---@type plateau.Option
files.replace = { name = "replace", type = "boolean", default = false, help = "Overwrite the file if it exists." }

---Raises unless the value can name a file.
---@param path any
---@param owner string the function, for the message
function files.check_path(path, owner)
  if type(path) ~= "string" or path == "" or path:find "\0" then
    errors.raise("%s: give the file's name as text", owner)
  end
end

---@param path string
---@return boolean
function files.exists(path)
  return core.file_kind(path) ~= nil
end

---@param path string
---@return boolean
function files.is_folder(path)
  return core.file_kind(path) == "folder"
end

---The whole file, unpacked if it is gzipped.
---@param path string
---@return string
function files.read(path)
  return core.load_source { path = path }
end

---A source with its content in memory, for a reader that goes through it several times.
---@param source plateau.Source
---@return plateau.Source
function files.loaded(source)
  return { path = source.path, content = source.content or core.load_source(source) }
end

---Whether two paths lead to one existing file.
---@param a string
---@param b string
---@return boolean
function files.same(a, b)
  return files.exists(a) and core.file_identity(a) == core.file_identity(b)
end

---A number that changes whenever the file's content does.
---@param path string
---@return integer
function files.digest(path)
  return core.derive_seed(0, files.read(path))
end

-- Values pass from data into other frames, models, plots and logs in too many ways to follow, so the strictest privacy
-- of any data read so far holds for all that is written.
local privacy, growing = { barred = 0 }, {}
local GROUP_BITS = tonumber("070", 8)

---Keeps a file that is written bit by bit, such as a log, as private as any data that are read now or later.
---@param path string
function files.keep_private(path)
  growing[path] = core.file_identity(path)
  core.restrict_file(files.target(path))
end

---Readers of data call this. Nothing that is written afterwards is more open than this file.
---@param path string
function files.note_source(path)
  local own = core.file_privacy(path) or { barred = 0 }
  local groups_differ = own.group and privacy.group and own.group ~= privacy.group
  privacy =
    { barred = privacy.barred | own.barred | (groups_differ and GROUP_BITS or 0), group = privacy.group or own.group }
  for name, identity in pairs(growing) do
    if core.file_identity(name) == identity then
      core.restrict_file(files.target(name))
    end
  end
end

---Where and how to write. A name that ends in .gz is compressed.
---@param path string
---@param settings? { replace: boolean? }
---@return plateau.Target
function files.target(path, settings)
  return {
    path = path,
    replace = settings and settings.replace,
    compress = path:lower():find "%.gz$" ~= nil,
    barred = privacy.barred,
    group = privacy.group,
  }
end

---Afterwards the file is either whole or as it was before, even if the disk fills or the process is killed.
---@param path string
---@param content string
---@param settings? { replace: boolean? }
function files.write(path, content, settings)
  core.write_file(files.target(path, settings), content)
end

---Makes the folder and those above it, unless they exist.
---@param path string
function files.make_folder(path)
  for finish in path:gmatch "[^/]+()" do
    local folder = path:sub(1, finish - 1)
    local made, cause = core.make_folder(folder)
    if not made and not files.is_folder(folder) then
      errors.raise("cannot make the folder %s: %s", folder, cause)
    end
  end
end

---The sorted names in a folder, without those that start with a dot, such as unfinished writes.
---@param path string
---@return string[]
function files.list(path)
  local all, cause = core.list_folder(path)
  if not all then
    errors.raise("cannot list the folder %s: %s", path, cause)
  end
  local names = {}
  for _, name in ipairs(all or {}) do
    names[#names + 1] = name:sub(1, 1) ~= "." and name or nil
  end
  table.sort(names)
  return names
end

---Removes a file or an empty folder, if it exists.
---@param path string
function files.remove(path)
  local removed, cause = os.remove(path)
  if not removed and files.exists(path) then
    errors.raise("cannot remove %s", cause)
  end
end

return files
