-- Commands that declare the outcome, describe it and draw pictures.

local curetest = require "plateau.workflow.curetest"
local errors = require "plateau.base.errors"
local graph = require "plateau.report.graph"
local km = require "plateau.model.km"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local session = require "plateau.commands.session"
local spellings = require "plateau.commands.spellings"
local stset = require "plateau.commands.stset"
local words = require "plateau.commands.words"

---@type plateau.Spelling
local SAVING = {
  name = "saving",
  type = "file",
  help = "The same as file(); saving(NAME, replace) overwrites.",
  read = function(content)
    local file = (content or ""):match "^(.*),%s*replace%s*$"
    return { file = words.unquote(words.trim(file or content or "")), replace = file and true }
  end,
}

---@param names string[]
---@return plateau.Option[]
local function graph_options_but(names)
  return list.filter(graph.options, function(option)
    return not list.positions(names)[option.name]
  end)
end

local LOOKS = graph_options_but { "kind", "data", "by", "scenario" }

---@param subject table
---@param settings table
---@return plateau.Reply
local function draw(subject, settings)
  local drawn = graph.run(subject, settings)
  return {
    value = subject,
    says = settings.file and ("Wrote %s."):format(drawn) or drawn,
    sets = { picture = { subject = subject, options = settings } },
  }
end

---The newest result that has the picture.
---@param own table
---@param passed table
---@return plateau.Reply
local function draw_latest(own, passed)
  local data, available = session.state.data, {}
  for _, subject in ipairs(session.state.results) do
    local settings =
      options.merge(passed, { data = result.kind(subject) == "fit" and data and data.outcome and data or nil })
    local kinds = graph.kinds(subject, settings)
    if list.positions(kinds)[own.kind or kinds[1]] then
      return draw(subject, settings)
    end
    list.append(available, kinds)
  end
  if #available == 0 then
    errors.raise "graph: there is nothing to draw yet; run sts, curefit, cureselect, compare or validate first"
  end
  errors.raise(
    "graph: no result so far has the picture '%s'; choose from %s",
    own.kind,
    table.concat(list.unique(available), ", ")
  )
  return {}
end

---@param own table
---@param passed table
---@return plateau.Km
local function curves(own, passed)
  return km.run(session.data(own.where), options.pick(km.options, passed))
end

---@type plateau.CommandGroup
return {
  title = "Survival and pictures",
  families = { sts = "Kaplan-Meier curves" },
  stset,
  {
    name = "sts graph",
    shortest = "sts g",
    summary = "Draw Kaplan-Meier curves with the numbers at risk.",
    takes_rows = true,
    passes = list.concat(km.options, LOOKS),
    spellings = { SAVING },
    examples = { "sts graph, by(arm)" },
    run = function(own, passed)
      return draw(curves(own, passed), options.pick(LOOKS, passed))
    end,
  },
  {
    name = "sts list",
    shortest = "sts l",
    summary = "Tabulate Kaplan-Meier curves, with medians and follow-up.",
    takes_rows = true,
    passes = km.options,
    examples = { "sts list, by(stage) times(1 2 5)" },
    run = function(own, passed)
      return { value = curves(own, passed) }
    end,
  },
  {
    name = "sts test",
    shortest = "sts t",
    summary = "Compare groups by the log-rank test.",
    argument = { name = "by", type = "variable", required = true, help = "The groups." },
    takes_rows = true,
    passes = km.options,
    spellings = { spellings.without_effect("logrank", "Has no effect: this is the only test.") },
    examples = { "sts test arm" },
    run = function(own, passed)
      return { value = curves(own, passed) }
    end,
  },
  {
    name = "curetest",
    summary = "Ask whether the data support a cure model.",
    takes_rows = true,
    passes = curetest.options,
    examples = { "curetest" },
    run = function(own, passed)
      return { value = curetest.run(session.data(own.where), passed) }
    end,
  },
  {
    name = "graph",
    shortest = "gr",
    summary = "Draw a result in the terminal; 'graph export' saves it.",
    details = "It draws the newest result that has the picture. A model's km uses the current data.",
    argument = {
      name = "kind",
      type = "string",
      shown = "picture",
      help = "Such as km, forest, path, tuning, roc or calibration; by default the newest result's first.",
      complete = function()
        return list.unique(list.concat(table.unpack(list.map(session.state.results, function(subject)
          return graph.kinds(subject, { data = session.state.data })
        end))))
      end,
    },
    passes = graph_options_but { "data" },
    spellings = { SAVING },
    examples = { "curefit age i.arm", "graph km, by(arm)", "graph forest, file(forest.svg)" },
    run = draw_latest,
  },
  {
    name = "graph export",
    shortest = "gr export",
    summary = "Write the last picture to a file.",
    argument = { name = "file", type = "file", required = true, help = "A .png, .svg or .pdf file." },
    passes = LOOKS,
    examples = { "sts graph", "graph export km.svg, replace" },
    run = function(_, passed)
      local picture = session.state.picture
      if not picture then
        return errors.raise "graph export: draw a picture first, as with 'sts graph'"
      end
      return draw(picture.subject, options.merge(picture.options, { replace = false }, passed))
    end,
  },
}
