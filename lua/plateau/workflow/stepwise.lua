-- plateau.stepwise: screens clinical covariates over both parts by likelihood ratio.

local captions = require "plateau.data.captions"
local checks = require "plateau.model.design.checks"
local core = require "plateau.core"
local designs = require "plateau.model.design"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fit = require "plateau.model.fit"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local result = require "plateau.base.result"
local run_search = require "plateau.workflow.stepwise.search"
local specs = require "plateau.model.spec"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"
local warnings = require "plateau.base.warnings"

---@class plateau.Step
---@field action "add"|"remove"
---@field part plateau.Part
---@field term string the variable
---@field chi2 number
---@field df integer
---@field p number
---@field loglik number after the step

---@class plateau.Stepwise: plateau.Warned
---@field incidence string[] the survivors, as `fit` and `select` take them
---@field latency string[]
---@field condition_on string[] every variable that was offered, for `select`
---@field labels plateau.Labels
---@field steps plateau.Step[]
---@field trace plateau.Frame the steps
---@field n integer the rows of the last screening
---@field dropped integer
---@field set_aside string[] dropped by an earlier screening, which their gaps had cost many rows
---@field loglik number
---@field model plateau.Fit the final model, on every row that has the survivors
---@field settings table
local Stepwise = result.class "stepwise"

local stepwise = {}

---@type plateau.Option[]
stepwise.options = {
  { name = "terms", type = "varlist", required = true, help = "The variables offered to both parts." },
  { name = "incidence", type = "varlist", help = "Variables locked into the incidence part." },
  { name = "latency", type = "varlist", help = "Variables locked into the latency part." },
  { name = "enter", type = "number", default = 0.05, above = 0, max = 1, help = "A term enters if p is below this." },
  {
    name = "remove",
    type = "number",
    above = 0,
    max = 1,
    help = "A term leaves if p reaches this; by default `enter`.",
  },
  {
    name = "model",
    type = "string",
    choices = families.named(function(family)
      return not family.step_baseline and not family.preset
    end),
    default = "weibull",
    help = "The latency model.",
  },
  specs.option "cure",
  options.threads,
}

local MOST_VARIABLES = 200
-- Screening is repeated without the variables that it dropped, if they cost it more than this share of the rows.
local AFFORDABLE = 0.1

---An effect in one part. A factor, a spline or an interaction moves whole.
---@class plateau.Move
---@field part plateau.Part
---@field name string
---@field spelling string with its factor prefix
---@field columns plateau.Vector[]
---@field locked boolean
---@field effect plateau.EffectOf
---@field waits table<"add"|"remove", integer[]> the moves that must come first, to keep the hierarchy

---Says which moves wait for which, and locks the margins of what is locked.
---@param moves plateau.Move[]
local function rank(moves)
  for _, move in ipairs(moves) do
    move.waits = { add = {}, remove = {} }
  end
  for j, large in ipairs(moves) do
    for k, small in ipairs(moves) do
      if small.part == large.part and effects.is_margin(small.effect, large.effect) then
        table.insert(large.waits.add, k)
        table.insert(small.waits.remove, j)
        small.locked = small.locked or large.locked
      end
    end
  end
end

---Every variable's columns on the rows that have them all, and the moves that they allow.
---@param d plateau.Frame
---@param offered string[]
---@param settings table
---@return plateau.Design
---@return plateau.Move[]
---@return string[] everything that was offered or locked
local function prepare(d, offered, settings)
  local lists = {}
  local locked = { incidence = effects.expand(d, settings.incidence), latency = effects.expand(d, settings.latency) }
  for _, part in ipairs(specs.PARTS) do
    local open = settings.cure or part == "latency"
    lists[part] = (open or locked[part][1]) and list.concat(list.map(locked[part], effects.spell), offered) or nil
  end
  local spec = specs.check(options.merge(lists, { model = settings.model, cure = settings.cure }), "stepwise")
  local design, moves = designs.assemble(d, spec, "stepwise"), {}
  for _, part in ipairs(specs.PARTS) do
    local own, done = effects.expand(d, lists[part]), 0
    for k, some in ipairs(terms.by_effect(d, own, design.rows)) do
      local move = { part = part, name = effects.label(own[k]), spelling = effects.spell(own[k]), effect = own[k] }
      move.columns, move.locked =
        table.move(design.problem[part].forced, done + 1, done + #some, 1, {}), k <= #locked[part]
      moves[#moves + 1], done = move, done + #some
    end
  end
  rank(moves)
  designs.read_times(design, d, spec)
  design.problem.outcome:refuse_beyond(
    { "entry", "lower", "cause", "weight", "background", "subject", "history" },
    "stepwise"
  )
  settings.knots = spec.knots
  local forced = 0
  for _, move in ipairs(moves) do
    forced = forced + (move.locked and #move.columns or 0)
  end
  checks.size(forced, design.events, "stepwise")
  return design, moves, list.map(effects.variables(list.pluck(moves, "effect")), varlist.spell)
end

---One screening, on the rows that have all these variables.
---@param d plateau.Frame
---@param variables plateau.EffectOf[]
---@param settings table
---@return plateau.Search
---@return plateau.Design
---@return string[] everything that was offered or locked
local function screen(d, variables, settings)
  local design, moves, offered = prepare(d, list.map(variables, effects.spell), settings)
  return run_search(design, moves, settings), design, offered
end

---How many rows with an outcome have all these variables.
---@param d plateau.Frame
---@param variables plateau.EffectOf[]
---@return integer
local function rows_with(d, variables)
  local time = outcome.of(d, "stepwise").time
  return (
    core.count_complete(list.append(d:vectors(list.pluck(effects.variables(variables), "name")), { time }), d.size)
  )
end

---The dropped variable that costs the most rows, if the dropped ones together cost too many.
---@param d plateau.Frame
---@param search plateau.Search
---@param variables plateau.EffectOf[]
---@return plateau.EffectOf?
local function costly(d, search, variables)
  local kept = list.filter(search.moves, function(_, position)
    return search.model:sub(position, position) == "1"
  end)
  local is_kept, worst, fewest = list.positions(list.pluck(kept, "name")), nil, math.huge
  kept = list.pluck(kept, "effect")
  for _, variable in ipairs(variables) do
    local rows = not is_kept[effects.label(variable)] and rows_with(d, list.concat(kept, { variable }))
    if rows and rows < fewest then
      worst, fewest = variable, rows
    end
  end
  return rows_with(d, list.pluck(search.moves, "effect")) < (1 - AFFORDABLE) * rows_with(d, kept) and worst or nil
end

---@param d plateau.Frame with a declared outcome
---@param given table see `stepwise.options`
---@return plateau.Stepwise
function stepwise.run(d, given)
  frame.check(d, "stepwise")
  local settings = options.check(stepwise.options, given, "stepwise")
  settings.remove, settings.cure = settings.remove or settings.enter, settings.cure == "mixture" or settings.cure
  if settings.remove < settings.enter then
    errors.raise "stepwise: 'remove' must be at least 'enter', or a term could leave as soon as it entered"
  end
  local variables = effects.expand(d, settings.terms)
  if #variables == 0 or #variables > MOST_VARIABLES then
    local message = "stepwise: screens 1 to %d variables, not %d; give genes to select as candidates"
    errors.raise(message, MOST_VARIABLES, #variables)
  end
  local sparse = list.filter(variables, function(variable)
    return rows_with(d, { variable }) < rows_with(d, {}) / 2
  end)
  sparse = #sparse < #variables and sparse or {}
  variables = list.without(variables, sparse)
  local search, design, offered = screen(d, variables, settings)
  local set_aside = {}
  for worst in
    function()
      return costly(d, search, variables)
    end
  do
    set_aside[#set_aside + 1] = effects.label(worst)
    variables = list.filter(variables, function(effect)
      return effect ~= worst and not effects.is_margin(worst, effect)
    end)
    search, design = screen(d, variables, settings)
  end

  local kept = { incidence = {}, latency = {} }
  for position in search.model:gmatch "()1" do
    table.insert(kept[search.moves[position].part], search.moves[position].spelling)
  end
  local failed = list.keys(search.failed)
  local screened = setmetatable({
    incidence = kept.incidence,
    latency = kept.latency,
    condition_on = offered,
    labels = captions.of(d, varlist.names(d, offered)),
    steps = search.steps,
    trace = frame.from_records({ "action", "part", "term", "chi2", "df", "p", "loglik" }, search.steps),
    n = design.n,
    dropped = design.dropped,
    set_aside = set_aside,
    settings = settings,
  }, Stepwise)
  warnings.attach(
    screened,
    { failed[1] and warnings.new("fit.passed_over", { terms = failed }) },
    { sparse[1] and warnings.new("fit.mostly_missing", { names = list.map(sparse, effects.label) }) }
  )
  screened.model = screened:fit(d, { threads = settings.threads })
  screened.loglik = screened.model.loglik
  return screened
end

---A specification with the survivors forced in, and without candidates the latency model that screened them.
---@param given? table more options
---@return table
function Stepwise:spec(given)
  local cure = self.settings.cure
  local screened = { incidence = cure and self.incidence or nil, latency = self.latency, cure = cure }
  -- With candidates the usual default stands, which every method fits.
  screened.model = not (given and given.candidates) and self.settings.model or nil
  return options.merge(screened, given or {})
end

---plateau.fit with the survivors forced in.
---@param d plateau.Frame
---@param given? table
---@return plateau.Fit
function Stepwise:fit(d, given)
  return fit.run(d, self:spec(given))
end

---plateau.select with the survivors forced in, and knockoffs conditioned on everything that was offered.
---@param d plateau.Frame
---@param given table
---@return table
function Stepwise:select(d, given)
  local spec = options.merge({ condition_on = self.condition_on }, self:spec(given))
  return require("plateau.workflow.select").run(d, spec)
end

return stepwise
