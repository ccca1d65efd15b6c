-- From a frame and a specification to the columns that a solver takes.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local roles = require "plateau.model.roles"
local terms = require "plateau.data.terms"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

---@class plateau.DesignTerms
---@field forced plateau.Term[]
---@field candidates plateau.Term[]

---@class plateau.Design: plateau.Warned
---@field n integer
---@field events integer
---@field rows integer[] the frame's rows that are used
---@field dropped integer rows with an outcome but a missing variable
---@field excluded integer rows without a usable outcome
---@field terms table<plateau.Part, plateau.DesignTerms>
---@field withheld string[] forced into one part, and so left out of the other's wildcard
---@field problem plateau.Problem its columns follow `terms`
---@field order integer[] the problem's rows in an order that does not depend on the frame's
---@field omitted table<plateau.Part, integer[]> the forced-in columns that were set to zero
---@field recipe? table the recipe, as learned on all rows
---@field relearn? plateau.Relearn

---Gives the problem under a recipe learned on some of its rows alone, the rows that it keeps, and its candidates.
---@alias plateau.Relearn fun(training: integer[]): plateau.Problem, integer[], table<plateau.Part, plateau.Term[]>

local design = {}

local FEWEST_ROWS = 3
local MOST_FORCED_ANYWAY = 50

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
---@param observed plateau.Outcomes
---@param rows integer[] ascending
---@param forced table<plateau.Part, plateau.Term[]>
---@param candidates table<plateau.Part, plateau.Term[]>
---@return plateau.Problem
local function problem_on(d, observed, rows, forced, candidates)
  local function columns_of(some)
    return terms.finite_columns(d, some, rows)
  end
  local fixed, penalized = roles.for_parts(forced, columns_of), roles.for_parts(candidates, columns_of)
  return {
    outcome = outcome.in_rows(observed, rows),
    incidence = { forced = fixed.incidence, candidates = penalized.incidence },
    latency = { forced = fixed.latency, candidates = penalized.latency },
  }
end

---@param some plateau.Term[]
---@return integer[] places of the three terms that come first by name
local function first_by_name(some)
  return list.first(core.text_order(list.pluck(some, "name")), 3)
end

---Rows by event, then time, then the variables that come first by name. Folds are dealt from this order, so they do not
---move with the order of the frame's rows or columns.
---@param problem plateau.Problem
---@param by_part table<plateau.Part, plateau.DesignTerms>
---@return integer[]
local function canonical_order(problem, by_part)
  local keys = { problem.outcome.event, problem.outcome.time }
  for _, role in ipairs { "candidates", "forced" } do
    local first =
      roles.for_parts({ incidence = by_part.incidence[role], latency = by_part.latency[role] }, first_by_name)
    for _, part in ipairs(PARTS) do
      for _, j in ipairs(first[part]) do
        keys[#keys + 1] = problem[part][role][j]
      end
    end
  end
  return core.sort_rows(keys, problem.outcome.n, list.range(problem.outcome.n))
end

---Coefficients are known by name, so no two in a part may share one.
---@param by_part table<plateau.Part, plateau.DesignTerms>
---@param owner string
local function check_names(by_part, owner)
  for _, part in ipairs(PARTS) do
    local all, taken = list.concat(by_part[part].forced, by_part[part].candidates), { _cons = "the intercept" }
    for j = 1, #all do
      if all[j].level then
        taken[all[j].name] = "a factor's level"
      end
    end
    for j = 1, #all do
      local term = all[j]
      if taken[term.name] and not term.level then
        errors.raise("%s: '%s' also names %s; rename that variable", owner, term.name, taken[term.name])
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
      problem[part].forced[j] = core.combine({}, problem.outcome.n, core.vector {})
    end
  end
end

---The rows and columns alone, for a caller that will not fit all the forced-in terms at once.
---@param d plateau.Frame
---@param spec plateau.Spec
---@param owner string the function, for messages
---@return plateau.Design
function design.assemble(d, spec, owner)
  local observed = outcome.of(d, owner)
  local forced, offered, withheld = roles.expand(d, spec, owner)
  local rows = complete(d, observed.rows, roles.names(forced))
  local prepared, candidates, learned = d, offered, nil
  if spec.recipe and #rows >= FEWEST_ROWS then
    prepared, candidates, learned = roles.prepare(d, rows, offered, spec.recipe)
  end
  rows = complete(prepared, rows, roles.names(candidates))
  if #rows < FEWEST_ROWS then
    refuse_too_few(prepared, observed.rows, list.concat(roles.names(forced), roles.names(candidates)), owner)
  end

  local function learn_terms(from, variables)
    return roles.for_parts(variables, function(some)
      return terms.learn(from, some, rows)
    end)
  end
  local fixed, penalized = learn_terms(prepared, forced), learn_terms(prepared, candidates)
  local built = {
    n = #rows,
    events = 0,
    rows = rows,
    dropped = #observed.rows - #rows,
    excluded = d:nrow() - #observed.rows,
    terms = {
      incidence = { forced = fixed.incidence, candidates = penalized.incidence },
      latency = { forced = fixed.latency, candidates = penalized.latency },
    },
    problem = problem_on(prepared, observed, rows, fixed, penalized),
    withheld = withheld,
    recipe = learned,
    warnings = {},
    warning_records = {},
    omitted = { incidence = {}, latency = {} },
  }
  for _, event in ipairs(built.problem.outcome.event) do
    built.events = built.events + (event == 1 and 1 or 0)
  end
  check_names(built.terms, owner)
  check_outcome(built, spec, owner)
  built.order = canonical_order(built.problem, built.terms)

  function built.relearn(training)
    local frame_rows = list.map(training, function(i)
      return rows[i]
    end)
    local again, surviving = roles.prepare(d, frame_rows, offered, spec.recipe)
    local kept, position = complete(again, rows, roles.names(surviving)), list.positions(rows)
    local positions = list.map(kept, function(row)
      return position[row]
    end)
    local own = learn_terms(again, surviving)
    local problem = problem_on(again, observed, kept, fixed, own)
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
  if spec.candidates or families.of(spec).step_baseline then
    local records
    records, built.omitted = mle.cautions(built, spec)
    warnings.attach(built, records)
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

---The mean of the rows' chances of cure.
---@param built plateau.Design
---@param estimate plateau.Estimate with cure
---@return number
function design.mean_cure(built, estimate)
  local coefficients = estimate.coefficients.incidence
  local numbers = list.keys(coefficients)
  local columns = list.map(numbers, function(number)
    return (select(2, design.column(built, "incidence", number)))
  end)
  local means, sds = core.moments(columns, built.n)
  local slopes = list.map(numbers, function(number, j)
    return sds[j] > 0 and coefficients[number] / sds[j] or 0
  end)
  local sum = 0
  for _, eta in ipairs(core.combine(columns, built.n, core.vector(slopes), means, estimate.intercept)) do
    sum = sum + 1 / (1 + math.exp(eta))
  end
  return sum / built.n
end

return design
