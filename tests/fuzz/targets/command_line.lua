-- Stata-style lines are translated and never run. The result must be one call whose arguments are plain data.
local commands = require "plateau.commands"
local help = require "plateau.commands.help"
local interpreter = require "plateau.shell.interpreter"
local list = require "plateau.base.list"
local words = require "plateau.commands.words"

local seeds = {
  'curefit a if b == "x, y" in 1/l, candidates(incidence(A* t(4;11)) latency(`B`)) recipe(log2 top(5)) nocure',
  "qui: predict, times(0(0.5)3 1/4) /* why */ /// more\n prefix(p_) // end",
  "for i = 1, 2 do\n  summarize age\nend",
}
for _, command in ipairs(commands.all()) do
  list.append(seeds, command.examples)
  for _, option in ipairs(help.options(command)) do
    seeds[#seeds + 1] = #seeds % 5 == 0 and command.name .. ", " .. help.spelling(option):gsub("#", "1") or nil
  end
end

-- With its strings taken out, a call of literals has at most its own brackets.
local function check_is_one_call(source)
  local bare = source:gsub("\\.", ""):gsub('"[^"]*"', '""'):gsub('^require%(""%)%.global%(""%)', "named")
  if not (load(source, "=translation", "t", {}) and bare:find '^[%w_.%[%]"]+[ (][%w_%s{}=,.+%-"%[%]]*%)?$') then
    error("not one call: " .. source)
  end
end

return {
  seeds = seeds,
  run = function(input)
    words.split(input)
    local lines = (input .. "\n"):gmatch "([^\n]*)\n"
    for statement in interpreter.read, lines do
      if statement.command and not statement.command.takes_lua and statement.command.name ~= "mi estimate" then
        check_is_one_call(statement.source)
      end
    end
  end,
}
