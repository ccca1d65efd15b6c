-- From a frame and a specification to the columns that a solver takes.

local core = require "plateau.core"
local engines = require "plateau.model.engines"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local sequence = require "plateau.data.sequence"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

local PARTS = require("plateau.model.spec").PARTS

---@class plateau.DesignTerms
---@field forced plateau.Term[]
---@field candidates plateau.Term[]

---@class plateau.Design
---@field n integer
---@field events integer
---@field rows integer[] the frame's rows that are used
---@field dropped integer rows with an outcome but a missing variable
---@field excluded integer rows without a usable outcome
---@field terms table<plateau.Part, plateau.DesignTerms>
---@field withheld string[] forced into one part, and so left out of the other's wildcard
---@field problem plateau.Problem its columns follow `terms`
---@field order integer[] the problem's rows in an order that does not depend on the frame's
---@field warnings string[] on the forced-in terms and the plateau, unless maximum likelihood will give its own
---@field omitted table<plateau.Part, integer[]> the forced-in columns that were set to zero
---@field recipe? table the recipe, as learned on all rows
---@field relearn? plateau.Relearn

---Gives the problem under a recipe learned on some of its rows alone, the rows that it keeps, and its candidates.
---@alias plateau.Relearn fun(training: integer[]): plateau.Problem, integer[], table<plateau.Part, plateau.Term[]>

local design = {}

local FEWEST_ROWS = 3
local MOST_FORCED_ANYWAY = 50

---@param variables { name: string }[]
---@return string[]
local function names_of(variables)
  return list.map(variables, function(variable)
    return variable.name
  end)
end

---@param variables { name: string }[]
---@param names table<string, any>
---@param wanted boolean whether to keep those among the names, or the others
---@return table[]
local function among(variables, names, wanted)
  return list.filter(variables, function(variable)
    return (names[variable.name] ~= nil) == wanted
  end)
end

---Applies a function to each part's list, once if the parts share it.
---@param lists table<plateau.Part, any>
---@param transform fun(items: any): table
---@return table<plateau.Part, table>
local function for_parts(lists, transform)
  local incidence = transform(lists.incidence)
  return { incidence = incidence, latency = lists.latency == lists.incidence and incidence or transform(lists.latency) }
end

---@param lists table<plateau.Part, { name: string }[]>
---@return string[]
local function names_in(lists)
  local names = for_parts(lists, names_of)
  return names.latency == names.incidence and names.latency or list.unique(list.concat(names.incidence, names.latency))
end

---A wildcard leaves out whatever is forced into either part; a variable named outright only leaves its own part's list.
---@param d plateau.Frame
---@param spec plateau.Spec
---@param owner string
---@return table forced
---@return table candidates
---@return string[] withheld what a wildcard leaves out of a part that it is not forced into
local function expand(d, spec, owner)
  local forced = for_parts(spec --[[@as table]], function(wanted)
    return wanted and varlist.expand(d, wanted) or {}
  end)
  local anywhere, withheld = list.positions(names_in(forced)), {}
  local listed = for_parts(spec.candidates or {}, function(wanted)
    return wanted and varlist.expand(d, wanted, { numeric_only = true }) or {}
  end)
  local candidates = for_parts(listed, function(variables)
    return list.filter(variables, function(variable)
      return not (variable.wildcard and anywhere[variable.name])
    end)
  end)
  for _, part in ipairs(PARTS) do
    local own = list.positions(names_of(forced[part]))
    local kept = among(candidates[part], own, false)
    candidates[part] = #kept < #candidates[part] and kept or candidates[part]
    for _, variable in ipairs(among(among(listed[part], anywhere, true), own, false)) do
      withheld[#withheld + 1] = variable.wildcard and variable.name or nil
    end
  end
  if spec.candidates and #candidates.incidence + #candidates.latency == 0 then
    errors.raise("%s: no candidate is left once the outcome, text and forced-in variables are set aside", owner)
  end
  return forced, candidates, withheld
end

---@param d plateau.Frame
---@param rows integer[]
---@param names string[]
---@return integer[] rows those with none of the variables missing
local function complete(d, rows, names)
  local whole = list.positions(terms.complete_rows(d, names))
  return list.filter(rows, function(row)
    return whole[row]
  end)
end

---@param d plateau.Frame
---@param rows integer[] ascending
---@param forced table<plateau.Part, plateau.Term[]>
---@param candidates table<plateau.Part, plateau.Term[]>
---@return plateau.Problem
local function problem_on(d, rows, forced, candidates)
  local function columns_of(some)
    return terms.columns(d, some, rows)
  end
  local observed = outcome.of(d, "fit")
  local time, event = table.unpack(core.take({ observed.time, observed.event }, d:nrow(), rows))
  local fixed, penalized = for_parts(forced, columns_of), for_parts(candidates, columns_of)
  return {
    time = time,
    event = event,
    incidence = { forced = fixed.incidence, candidates = penalized.incidence },
    latency = { forced = fixed.latency, candidates = penalized.latency },
  }
end

---Learns the recipe on some rows and replays it on all. Factors pass it by.
---@param d plateau.Frame
---@param training integer[]
---@param candidates table
---@param steps table
---@return plateau.Frame prepared
---@return table candidates those that survive
---@return table learned
local function prepare(d, training, candidates, steps)
  local numeric = for_parts(candidates, function(variables)
    return list.filter(variables, function(variable)
      return not variable.factor
    end)
  end)
  local offered = names_in(numeric)
  local learned, prepared, names = require("plateau.data.recipe").learn(steps, d, offered, training)
  local known = list.positions(offered)
  local surviving = for_parts(candidates, function(variables)
    local own = list.positions(names_of(variables))
    -- A name that the recipe made, such as a gene from its probes, joins every part that has candidates.
    local kept = list.filter(names, function(name)
      return own[name] or #variables > 0 and not known[name]
    end)
    local made = list.map(kept, function(name)
      return variables[own[name]] or { name = name }
    end)
    return list.append(made, among(variables, known, false))
  end)
  return prepared, surviving, learned
end

---Rows by event, then time, then the variables that come first by name. Folds are dealt from this order, so they do not
---move with the order of the frame's rows or columns.
---@param problem plateau.Problem
---@param by_part table<plateau.Part, plateau.DesignTerms>
---@return integer[]
local function canonical_order(problem, by_part)
  local keys = { core.array(problem.event), core.array(problem.time) }
  for _, role in ipairs { "candidates", "forced" } do
    for _, part in ipairs(PARTS) do
      local some, after = by_part[part][role], ""
      for _ = 1, math.min(#some, 3) do
        local first
        for j, term in ipairs(some) do
          first = term.name > after and not (first and some[first].name < term.name) and j or first
        end
        if first then
          keys[#keys + 1], after = problem[part][role][first], some[first].name
        end
      end
    end
  end
  return sequence.sorted(list.range(#problem.time), keys)
end

---Coefficients are known by name, so no two in a part may share one.
---@param by_part table<plateau.Part, plateau.DesignTerms>
---@param owner string
local function check_names(by_part, owner)
  for _, part in ipairs(PARTS) do
    local taken = { _cons = "the intercept" }
    for _, role in ipairs { "forced", "candidates" } do
      for _, term in ipairs(by_part[part][role]) do
        if taken[term.name] then
          errors.raise("%s: '%s' also names %s; rename that variable", owner, term.name, taken[term.name])
        end
        taken[term.name] = "a factor's level"
      end
    end
  end
end

---@param built plateau.Design
---@param spec plateau.Spec
---@param owner string
local function check_outcome(built, spec, owner)
  local advice = built.dropped > 0 and ("look at the %d rows dropped for missing values"):format(built.dropped)
    or "check stset"
  if built.events == 0 then
    errors.raise("%s: none of the %d rows has an event, so there is nothing to fit; %s", owner, built.n, advice)
  elseif spec.cure and built.events == built.n then
    errors.raise("%s: every row has an event, so no one can be cured; %s, or use cure = false", owner, advice)
  end
end

---Refuses at once what maximum likelihood would labour over in vain.
---@param forced integer terms in both parts
---@param events integer
---@param owner string
function design.check_size(forced, events, owner)
  if forced > math.max(events, MOST_FORCED_ANYWAY) then
    errors.raise("%s: %d forced-in terms are too many for %d events; give them as candidates", owner, forced, events)
  end
end

---@param d plateau.Frame
---@param rows integer[] those with an outcome
---@param names string[]
---@param owner string
local function refuse_too_few(d, rows, names, owner)
  local worst, most = nil, 0
  for _, name in ipairs(names) do
    local missing = 0
    for _, row in ipairs(rows) do
      local value = d.columns[name].values[row]
      missing = missing + (value ~= value and 1 or 0)
    end
    if missing > most then
      worst, most = name, missing
    end
  end
  local cause = worst and ("; '%s' is missing in %d of %d: drop or impute such variables"):format(worst, most, #rows)
  errors.raise("%s: fewer than %d rows have an outcome and every variable%s", owner, FEWEST_ROWS, cause or "")
end

---Sets forced-in columns that repeat earlier ones to zero, so that no solver splits an effect between them.
---@param problem plateau.Problem
---@param omitted table<plateau.Part, integer[]>
local function blank_omitted(problem, omitted)
  for _, part in ipairs(PARTS) do
    problem[part].forced = list.concat(problem[part].forced)
    for _, j in ipairs(omitted[part]) do
      problem[part].forced[j] = core.combine({}, #problem.time, core.vector {})
    end
  end
end

---The rows and columns alone, for a caller that will not fit all the forced-in terms at once.
---@param d plateau.Frame
---@param spec plateau.Spec
---@param owner string the function, for messages
---@return plateau.Design
function design.assemble(d, spec, owner)
  local observed = outcome.of(d, owner).rows
  local forced, offered, withheld = expand(d, spec, owner)
  local rows = complete(d, observed, names_in(forced))
  local prepared, candidates, learned = d, offered, nil
  if spec.recipe and #rows >= FEWEST_ROWS then
    prepared, candidates, learned = prepare(d, rows, offered, spec.recipe)
  end
  rows = complete(prepared, rows, names_in(candidates))
  if #rows < FEWEST_ROWS then
    refuse_too_few(prepared, observed, list.concat(names_in(forced), names_in(candidates)), owner)
  end

  local function learn_terms(from, variables)
    return for_parts(variables, function(some)
      return terms.learn(from, some, rows)
    end)
  end
  local fixed, penalized = learn_terms(prepared, forced), learn_terms(prepared, candidates)
  local built = {
    n = #rows,
    events = 0,
    rows = rows,
    dropped = #observed - #rows,
    excluded = d:nrow() - #observed,
    terms = {
      incidence = { forced = fixed.incidence, candidates = penalized.incidence },
      latency = { forced = fixed.latency, candidates = penalized.latency },
    },
    problem = problem_on(prepared, rows, fixed, penalized),
    withheld = withheld,
    recipe = learned,
    warnings = {},
    omitted = { incidence = {}, latency = {} },
  }
  for _, event in ipairs(built.problem.event) do
    built.events = built.events + (event == 1 and 1 or 0)
  end
  check_names(built.terms, owner)
  check_outcome(built, spec, owner)
  built.order = canonical_order(built.problem, built.terms)

  function built.relearn(training)
    local frame_rows = list.map(training, function(i)
      return rows[i]
    end)
    local again, surviving = prepare(d, frame_rows, offered, spec.recipe)
    local kept, position = complete(again, rows, names_in(surviving)), list.positions(rows)
    local positions = list.map(kept, function(row)
      return position[row]
    end)
    local own = learn_terms(again, surviving)
    local problem = problem_on(again, kept, fixed, own)
    blank_omitted(problem, built.omitted)
    return problem, positions, own
  end
  built.relearn = spec.recipe and built.relearn or nil
  return built
end

---@param d plateau.Frame
---@param spec plateau.Spec
---@param owner? string the function, for messages
---@return plateau.Design
function design.build(d, spec, owner)
  owner = owner or "fit"
  local built = design.assemble(d, spec, owner)
  design.check_size(#built.terms.incidence.forced + #built.terms.latency.forced, built.events, owner)
  if not engines.is_parametric_mle(spec) then
    built.warnings, built.omitted = mle.cautions(built, spec)
    blank_omitted(built.problem, built.omitted)
  end
  return built
end

---The same rows and forced-in terms with other candidates, to which no recipe applies.
---@param built plateau.Design
---@param candidates table<plateau.Part, { terms: plateau.Term[], columns: plateau.Vector[] }> an absent part has none
---@return plateau.Design
function design.with_candidates(built, candidates)
  local changed = options.merge(built, { terms = {}, problem = options.merge(built.problem) })
  changed.recipe, changed.relearn = nil, nil
  for _, part in ipairs(PARTS) do
    local given = candidates[part] or { terms = {}, columns = {} }
    changed.terms[part] = { forced = built.terms[part].forced, candidates = given.terms }
    changed.problem[part] = { forced = built.problem[part].forced, candidates = given.columns }
  end
  return changed
end

---A part's term and column by the number that estimates use: forced-in first, then candidates.
---@param built plateau.Design
---@param part plateau.Part
---@param number integer
---@return plateau.Term
---@return plateau.Vector
function design.column(built, part, number)
  local forced = #built.terms[part].forced
  local role, j = number <= forced and "forced" or "candidates", number <= forced and number or number - forced
  return built.terms[part][role][j], built.problem[part][role][j]
end

return design
