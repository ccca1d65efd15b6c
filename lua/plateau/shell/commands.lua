-- Commands that need the executable: folders, script files and leaving.

local codes = require "plateau.base.codes"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local host = require "plateau.host"
local list = require "plateau.base.list"
local macros = require "plateau.commands.language.macros"
local prefixes = require "plateau.commands.language.prefixes"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"

---@type plateau.CommandGroup
local group = {
  title = "Folders and scripts",
  {
    name = "cd",
    summary = "Change the working folder.",
    argument = { name = "folder", type = "file", required = true, help = "The new folder." },
    examples = { "cd .." },
    run = function(own)
      local changed, problem = host.change_folder(own.folder)
      if not changed then
        errors.raise("cd: %s", problem)
      end
      return { value = assert(host.folder()) }
    end,
  },
  {
    name = "pwd",
    summary = "Show the working folder.",
    examples = { "pwd" },
    run = function()
      return { value = assert(host.folder()) }
    end,
  },
  {
    name = "ls",
    summary = "List files.",
    argument = { name = "pattern", type = "file", default = "*", help = "A folder, or a pattern such as *.csv." },
    examples = { "save cohort.csv", "ls *.csv" },
    run = function(own)
      local found = host.files(own.pattern)
      if #found == 1 and found[1]:find "/$" and not own.pattern:find "[*?]" then
        found = host.files(found[1] .. "*")
      end
      return { value = found, says = found[1] and table.concat(list.map(found, text.plain), "\n") or "No files." }
    end,
  },
  {
    name = "mkdir",
    summary = "Make a folder.",
    argument = { name = "folder", type = "file", required = true, help = "It must not exist." },
    examples = { "capture mkdir results" },
    run = function(own)
      if files.exists(own.folder) then
        codes.raise(codes.NO_FOLDER, "mkdir: %s exists already", own.folder)
      end
      files.make_folder(own.folder)
    end,
  },
  {
    name = "erase",
    summary = "Delete one file.",
    argument = { name = "file", type = "file", required = true, help = "Its whole name." },
    examples = { "save cohort.csv", "erase cohort.csv" },
    run = function(own)
      if not files.exists(own.file) or files.is_folder(own.file) then
        codes.raise(codes.NO_FILE, "erase: there is no file %s", own.file)
      end
      files.remove(own.file)
    end,
  },
  {
    name = "exit",
    summary = "Leave plateau, or end a .do file.",
    argument = { name = "code", type = "integer", help = "Any but 0 is an error." },
    options = { session.clear },
    unlogged = true,
    examples = { "exit, clear" },
    run = function(own)
      if (own.code or 0) ~= 0 then
        codes.raise(own.code, "exit with the code %d", own.code)
      elseif macros.scope.outer then
        error(prefixes.EXIT, 0)
      end
      session.guard_data(own.clear or not session.interactive, "exit")
      os.exit(true, true)
    end,
  },
}

return list.append(group, require "plateau.shell.programs")
