-- What is refused, or doubted, in the rows and columns of a design.

local core = require "plateau.core"
local crossed = require("plateau.data.terms").crossed
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local strays = require "plateau.data.strays"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local checks = {}

checks.FEWEST_ROWS = 3

local MOST_FORCED_ANYWAY, MOST_ON_SHAPE = 50, 12
-- Rows that agree on this many candidates do not do so by chance.
local ENOUGH_TO_MATCH = 20

---Refuses at once what maximum likelihood would labour over in vain.
---@param forced integer terms in both parts
---@param events integer
---@param owner string
function checks.size(forced, events, owner)
  if forced > math.max(events, MOST_FORCED_ANYWAY) then
    errors.raise("%s: %d forced-in terms are too many for %d events; give them as candidates", owner, forced, events)
  end
end

---@param shape { terms: plateau.Term[], columns: plateau.Vector[] }
---@param n integer
---@param owner string
function checks.shape(shape, n, owner)
  if #shape.terms > MOST_ON_SHAPE then
    errors.raise("%s: the shape takes up to %d terms, not %d", owner, MOST_ON_SHAPE, #shape.terms)
  end
  local redundant = shape.terms[core.redundant_columns(shape.columns, n)[1]]
  if redundant then
    errors.raise("%s: '%s' on the shape is constant, or collinear with earlier terms", owner, redundant.name)
  end
end

---@param d plateau.Frame
---@param rows integer[] those with an outcome
---@param names string[]
---@param owner string
function checks.refuse_too_few(d, rows, names, owner)
  local _, gaps = core.count_missing(core.gather(d:vectors(names), d.size, rows), #rows)
  local worst = 1
  for j, count in ipairs(gaps) do
    worst = count > gaps[worst] and j or worst
  end
  local cause = names[1] and gaps[worst] > 0 and "; '%s' is missing in %d of %d: drop or impute such variables" or ""
  local message = "%s: fewer than %d rows have an outcome and every variable" .. cause
  errors.raise(message, owner, checks.FEWEST_ROWS, names[worst], gaps[worst], #rows)
end

---Coefficients are known by name, so no two in a part may share one.
---@param design plateau.Design
---@param owner string
local function check_names(design, owner)
  for _, part in ipairs(PARTS) do
    local all = list.concat(design.terms[part].forced, design.terms[part].candidates)
    local taken = { _cons = "the intercept" }
    for j = 1, #all do
      local term = all[j]
      if term.level or term.piece or term.factors then
        taken[term.name] = term.level and "a factor's level" or "a term of " .. term.effect
      end
    end
    for j = 1, #all do
      local term = all[j]
      if taken[term.name] and not (term.level or term.piece or term.factors) then
        errors.raise("%s: '%s' also names %s; rename that variable", owner, term.name, taken[term.name])
      end
    end
  end
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param owner string
local function check_events(design, spec, owner)
  local advice = design.dropped > 0 and ("look at the %d rows dropped for missing values"):format(design.dropped)
    or "check stset"
  if design.events == 0 then
    errors.raise("%s: none of the %d rows has an event, so there is nothing to fit; %s", owner, design.n, advice)
  elseif spec.cure and design.recurrent then
    errors.raise(
      "%s: a cure model cannot take recurrent events; keep the rows up to each first, or use cure = false",
      owner
    )
  elseif spec.cure and design.events == design.n and not design.problem.outcome.background then
    errors.raise("%s: every row has an event, so no one can be cured; %s, or use cure = false", owner, advice)
  end
end

---Among thousands of genes a count of 999 comes by chance, so a candidate's code is only named, and only if negative.
---@param design plateau.Design
---@param owner string
---@return plateau.Warning[]
local function stray_codes(design, owner)
  local found, names, code = {}, {}, nil
  for _, part in ipairs(PARTS) do
    local terms, columns = design.terms[part], design.problem[part]
    local function as_given(_, j)
      return not (terms.forced[j].piece or terms.forced[j].factors)
    end
    local forced = list.pluck(list.filter(terms.forced, as_given), "name")
    for _, stray in ipairs(strays.find(forced, list.filter(columns.forced, as_given), design.n)) do
      if stray.certain then
        strays.refuse(stray, owner)
      end
      found[#found + 1] = warnings.new("fit.stray_code", stray)
    end
    if part == PARTS[1] or columns.candidates ~= design.problem[PARTS[1]].candidates then
      for _, stray in ipairs(strays.find(list.pluck(terms.candidates, "name"), columns.candidates, design.n)) do
        if stray.certain and stray.value < 0 then
          names[#names + 1], code = stray.name, stray.value
        end
      end
    end
  end
  found[#found + 1] = code and warnings.new("fit.stray_codes", { names = list.unique(names), value = code })
  return found
end

---Copies lie side by side in the design's order.
---@param design plateau.Design
---@param owner string
---@return plateau.Warning? if they have few values, and so may agree by chance
local function repeated_rows(design, owner)
  local problem, order, count = design.problem, design.order, 0
  local genes = problem.latency.candidates[1] and problem.latency.candidates or problem.incidence.candidates
  local keys = list.concat({ problem.outcome.time }, list.first(genes, 10 * ENOUGH_TO_MATCH))
  for place = 2, #genes >= ENOUGH_TO_MATCH and not problem.outcome.subject and design.n or 0 do
    local j = 1
    while keys[j] and keys[j][order[place]] == keys[j][order[place - 1]] do
      j = j + 1
    end
    local values = list.unique(list.map(keys[j] and {} or keys, function(key)
      return key[order[place]]
    end))
    if #values > ENOUGH_TO_MATCH then
      local message = "%s: rows %d and %d have the same outcome and candidates, and copies would count as independent; "
        .. "keep one row for each patient, as with 'duplicates drop'"
      errors.raise(message, owner, design.rows[order[place - 1]], design.rows[order[place]])
    end
    -- Rows without any mutation agree by chance.
    count = count + (#values > 2 and 1 or 0)
  end
  return count > 0 and warnings.new("fit.repeated_rows", { count = count }) or nil
end

---@param design plateau.Design
---@return plateau.Warning?
local function empty_cells(design)
  local cells = {}
  for _, term in ipairs(list.concat(design.terms.incidence.forced, design.terms.latency.forced)) do
    for _, cell in ipairs(term.empty or {}) do
      local named = list.map(crossed(term), function(factor, k)
        return factor.variable .. "=" .. cell[k]
      end)
      cells[#cells + 1] = table.concat(named, "#")
    end
  end
  return cells[1] and warnings.new("fit.empty_cells", { cells = list.unique(cells) })
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param owner string
---@return plateau.Warning[]
function checks.all(design, spec, owner)
  check_names(design, owner)
  check_events(design, spec, owner)
  local found, dropped = stray_codes(design, owner), design.imputed and design.imputed.dropped or {}
  found[#found + 1] = dropped[1] and warnings.new("fit.mostly_missing", { names = dropped })
  found[#found + 1] = repeated_rows(design, owner)
  found[#found + 1] = empty_cells(design)
  return found
end

return checks
