-- Commands that rearrange follow-up, and that set patients against the general population.

local episodes = require "plateau.data.episodes"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local population = require "plateau.model.population"
local session = require "plateau.commands.session"
local specs = require "plateau.commands.specs"

---@param found plateau.Frame with the rows of the current data
---@param prefix string
---@param owner string
---@return plateau.Reply
local function add_columns(found, prefix, owner)
  local data, names, columns = session.data(), {}, {}
  for j, name in ipairs(found.order) do
    names[j], columns[j] = prefix .. name, found.columns[name]
    if data.columns[names[j]] then
      errors.raise("%s: '%s' exists already; choose other names with prefix()", owner, names[j])
    end
  end
  data = data:with(names, columns)
  return { value = found, says = tostring(data:summarize(names)), sets = { data = data } }
end

local PREFIX = { name = "prefix", type = "string", default = "", help = "Put this before each new name." }
local LIFE_TABLE = {
  'plateau.frame({ "age", "mx" }, { { 0, 50, 70 }, { 0.001, 0.01, 0.05 } }):write("life.csv", { replace = true })',
  "stset days, failure(relapse) scale(365.25) unit(years)",
  "lifetable using life.csv, age(age) extend",
}

---@type plateau.CommandGroup
return {
  title = "Follow-up and registries",
  {
    name = "stsplit",
    summary = "Cut each patient's follow-up into periods, so that a variable or its effect can change with time.",
    argument = options.merge(episodes.split_options[1], { shown = "newvar" }),
    passes = episodes.split_options,
    examples = { "stsplit period, at(1 2)", "generate late_age = age * (period >= 1)", "curefit age, latency(late_age)" },
    run = function(_, passed)
      return session.adopt(episodes.split(session.data(), passed))
    end,
  },
  {
    name = "landmark",
    summary = "Keep those who are event-free at a time, and count their time from then.",
    argument = episodes.landmark_options[1],
    passes = episodes.landmark_options,
    examples = { "landmark 1", "sts list, by(arm)" },
    run = function(_, passed)
      return session.adopt(episodes.landmark(session.data(), passed))
    end,
  },
  {
    name = "lifetable",
    summary = "Take each patient's background mortality from a life table.",
    details = "Then sts gives Pohar Perme's net survival, and models fit relative survival. stset must name the unit.",
    argument = {
      name = "file",
      type = { "file", "table" },
      required = true,
      help = "The table: age, sex, year, and mx, qx or prob.",
    },
    skips = { "using" },
    passes = population.options,
    examples = list.concat(LIFE_TABLE, { "sts list" }),
    run = function(own, passed)
      return session.adopt(population.attach(session.data(), specs.frame(own.file), passed))
    end,
  },
  {
    name = "lifelost",
    summary = "Add each patient's loss of life expectancy, in years, by the last model of relative survival.",
    options = { PREFIX },
    examples = list.concat(LIFE_TABLE, { "curefit age", "lifelost" }),
    run = function(own)
      return add_columns(population.life_lost(session.fit(), session.data()), own.prefix, "lifelost")
    end,
  },
}
