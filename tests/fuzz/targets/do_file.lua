-- Do-files are translated, and then run on a few rows. Only the commands that touch no file may run, and no Lua.
local blocks = require "plateau.shell.blocks"
local commands = require "plateau.commands"
local lines = require "plateau.shell.lines"
local list = require "plateau.base.list"
local macros = require "plateau.commands.language.macros"
local plateau = require "plateau"
local session = require "plateau.commands.session"
local translate = require "plateau.shell.translate"

local NA = 0 / 0
local DATA = plateau.frame({ "id", "age", "wbc", "arm", "stage", "relapse", "gene1", "gene2", "gene3" }, {
  { 1, 2, 3 },
  { 50, NA, 70.5 },
  { 1, 1, NA },
  { "a", "", "b 1" },
  { "I", "II", "I" },
  { 0, 1, 1 },
  { 1, 2, 3 },
  { 3, 2, 1 },
  { 0, 0, 0 },
})

local seeds = {
  "foreach v of varlist a* {\n if `v' > 1 continue\n else {\n di `=`i'+1' ${x}\n }\n}",
  '#delimit ;\nlocal a : word 1 of `"x y"\' ; capture noisily {;\n}; /* c */\n#delimit cr',
  'generate t = clock("1jan2020 1:00", "DMYhm") + irecode(age, 1, 2) + real(ustrregexra(arm, "[a-z]+", ""))',
  "bysort arm (age): egen m = mode(stage), minmode\nlocal ++i\nlocal c : list a - b",
}
local is_harmless = {}
for module in ("data.explore data.change data.convert data.reshaping language.programming"):gmatch "%S+" do
  for _, command in ipairs(require("plateau.commands." .. module)) do
    -- These could ask for any amount of memory, or name a file.
    is_harmless[command] = not list.positions({ "expand", "filter", "tempfile", "confirm" })[command.name]
    seeds[#seeds + 1] = is_harmless[command] and table.concat(command.examples, "\n") or nil
  end
end

local only_commands = setmetatable({}, {
  __index = function(_, name)
    return name == "require" and function()
      return commands
    end or commands.global(name)
  end,
})

-- The harness takes only an error with a position for a fault, and assert adds none.
local function compiled(source, globals)
  return load(source, "=translation", "t", globals) or error("not Lua: " .. source)
end

local function run_line(whole, next_whole)
  local header = blocks.header(whole)
  if header then
    return compiled(blocks.translate(header, next_whole), {})
  end
  local source, command = translate.line(macros.expand(whole))
  if is_harmless[command] and not command.takes_lua then
    compiled(source, only_commands)()
  end
end

return {
  seeds = seeds,
  run = function(input)
    local _scope <close> = macros.open()
    session.state, session.quiet, macros.globals = { stored = {}, results = {}, settings = {}, data = DATA }, true, {}
    local next_line = (input .. "\n"):gmatch "([^\n]*)\n"
    local function next_whole()
      return lines.whole(lines.more(next_line), next_line)
    end
    for typed in next_line do
      run_line(lines.whole(typed, next_line), next_whole)
    end
  end,
}
