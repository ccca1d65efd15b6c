-- Commands that keep models, and set them side by side.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local lrtest = require "plateau.workflow.lrtest"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local session = require "plateau.commands.session"
local specs = require "plateau.commands.analysis.specs"
local text = require "plateau.base.text"
local words = require "plateau.commands.words"

local ModelTable = result.class "model_table"

local stored, stored_names = session.stored, session.stored_names

local TWO_MODELS = { "curefit, incidence(age)", "estimates store small", "curefit, incidence(age i.arm) latency(age)" }

---@param ... string
---@return string[]
local function after_two_models(...)
  return list.concat(TWO_MODELS, { ... })
end

---@param names string[]
---@return table[]
local function stored_but(names)
  return list.filter(session.state.stored, function(entry)
    return not list.positions(names)[entry.name]
  end)
end

---@param own table
---@return plateau.Reply
local function side_by_side(own)
  local names = own.names and words.names(own.names) or stored_names()
  local is_stored = list.filter(session.state.stored, function(entry)
    return entry.fit == session.state.fit
  end)[1]
  names = (own.names or is_stored) and names or list.concat(names, { "." })
  local models = list.map(names, function(name)
    local model = stored(name)
    local aic, bic = inference.information(model)
    return { name = name, fit = model, lines = inference.lines(model), aic = aic, bic = bic }
  end)
  return { value = setmetatable({ models = models, se = own.se, p = own.p, eform = own.eform }, ModelTable) }
end

local NAME = {
  name = "name",
  type = "string",
  shown = "name",
  required = true,
  complete = stored_names,
  help = "A name for the model.",
}
local NAMES = { name = "names", type = "varlist", shown = "names", required = true, complete = stored_names }
local FILE = { name = "file", type = "file", required = true, help = "A name without an ending means .json." }

---@param help string
---@param required boolean
---@return plateau.Argument
local function names_argument(help, required)
  return options.merge(NAMES, { help = help, required = required })
end

---@type plateau.CommandGroup
return {
  title = "Keeping and testing models",
  families = { estimates = "Keep models" },
  {
    name = "estimates store",
    shortest = "est sto",
    summary = "Keep the last model under a name, until plateau ends.",
    argument = NAME,
    examples = { "curefit age", "estimates store clinical" },
    run = function(own)
      local entry = { name = own.name, fit = session.fit() }
      if not own.name:find "^[^%s,.][^%s,]*$" then
        errors.raise "estimates store: give one word as the name"
      end
      local verb = list.positions(stored_names())[own.name] and "Replaced the model" or "Stored the model as"
      local sets = { stored = list.append(stored_but { own.name }, { entry }) }
      return { value = entry.fit, says = ("%s %s."):format(verb, own.name), sets = sets }
    end,
  },
  {
    name = "estimates restore",
    shortest = "est res",
    summary = "Make a stored model the last estimates again.",
    argument = NAME,
    examples = after_two_models "estimates restore small",
    run = function(own)
      local model = stored(own.name)
      return { value = model, says = ("The last estimates are now %s."):format(own.name), sets = { fit = model } }
    end,
  },
  {
    name = "estimates replay",
    shortest = "est rep",
    summary = "Show a model again.",
    argument = {
      name = "name",
      type = "string",
      shown = "name",
      complete = stored_names,
      help = "The last by default.",
    },
    options = { specs.level },
    examples = after_two_models "estimates replay small, level(90)",
    run = function(own)
      local model = stored(own.name or ".")
      return { value = model, says = specs.shown(model, own, "estimates replay") }
    end,
  },
  {
    name = "estimates dir",
    shortest = "est dir",
    summary = "List the stored models.",
    examples = after_two_models "estimates dir",
    run = function()
      local rows = list.map(session.state.stored, function(entry)
        local model = entry.fit
        local kind = model.model .. (model.cure and "" or ", no cure")
        return { entry.name, kind, model.method, tostring(model.n), text.number(model.parameters) }
      end)
      local header = { "Name", "Model", "Method", "N", "Parameters" }
      return { value = stored_names(), says = rows[1] and text.table(header, rows, "lllrr") or "No models are stored." }
    end,
  },
  {
    name = "estimates drop",
    shortest = "est drop",
    summary = "Forget stored models.",
    argument = names_argument("The models.", true),
    examples = after_two_models "estimates drop small",
    run = function(own)
      local names = words.names(own.names)
      list.map(names, stored)
      return { says = ("Dropped %s."):format(text.some(names)), sets = { stored = stored_but(names) } }
    end,
  },
  {
    name = "estimates table",
    shortest = "est tab",
    summary = "Set models' coefficients and fit side by side.",
    argument = names_argument("The models, where . is the last; all by default.", false),
    options = {
      { name = "se", type = "boolean", help = "Add the coefficients' standard errors." },
      { name = "p", type = "boolean", help = "Add p-values." },
      { name = "eform", type = "boolean", help = "Show odds, hazard or time ratios in place of coefficients." },
    },
    examples = after_two_models "estimates table small ., se",
    run = side_by_side,
  },
  {
    name = "estimates save",
    shortest = "est save",
    summary = "Write the last model to a file, without any patient's record.",
    argument = FILE,
    passes = { files.replace },
    examples = { "curefit age", "estimates save model.json, replace" },
    run = function(own, passed)
      session.fit():save(words.path(own.file, ".json"), passed)
      return { says = ("Wrote %s."):format(words.path(own.file, ".json")) }
    end,
  },
  {
    name = "estimates use",
    shortest = "est use",
    summary = "Read a saved model, as the last estimates.",
    details = "In Lua, estimates.use(fit) does the same for any model.",
    argument = { name = "file", type = { "file", "table" }, required = true, help = FILE.help },
    examples = { "curefit age", "estimates save model", "clear all", "estimates use model" },
    run = function(own)
      local model = type(own.file) == "string" and require("plateau.model.store").load(words.path(own.file, ".json"))
        or own.file
      if result.kind(model) ~= "fit" then
        errors.raise "estimates use: give a file's name or a model"
      end
      return { value = model, sets = { fit = model } }
    end,
  },
  {
    name = "lrtest",
    summary = "Test one model against a larger one by likelihood ratio.",
    argument = names_argument("Two stored models, or one to test against the last.", true),
    examples = after_two_models "lrtest small",
    run = function(own)
      local names = words.names(own.names)
      if #names == 0 or #names > 2 then
        errors.raise("lrtest: name one or two stored models, not %d", #names)
      end
      return { value = lrtest.run(stored(names[1]), stored(names[2] or ".")) }
    end,
  },
}
