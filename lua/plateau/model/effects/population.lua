-- The patients that a model's predictions are averaged over, as they are and with some variables set.

local column = require "plateau.data.column"
local completed = require "plateau.model.impute.completed"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local predict = require "plateau.model.predict"
local terms = require "plateau.data.terms"
local text = require "plateau.base.text"
local vector = require "plateau.data.vector"

local PARTS = require "plateau.model.parts"

---@class plateau.Population
---@field model plateau.Fit
---@field source plateau.Frame as it was given, with any imputed values
---@field patients plateau.Frame one row each, with the model's variables
---@field weight? plateau.Vector

---@alias plateau.Level { label: string, column: plateau.Column } the column holds one value

local population = {}

local MOST_LEVELS = 20

---@param model plateau.Fit
---@return string[]
function population.variables(model)
  local competing = model.competing and terms.variables(model.competing.terms) or {}
  return list.unique(list.concat(model:variables(), competing, { model.spec.strata }))
end

---The rows that a fit would use, and of a patient with several, the first.
---@param d plateau.Frame
---@param names string[]
---@param owner string
---@return plateau.Vector rows
---@return plateau.Vector? weight
local function rows_of(d, names, owner)
  local observed = d.outcome and outcome.of(d, owner)
  local rows = core.vector(observed and observed.rows or list.range(d.size))
  if observed and observed.subject then
    rows = vector.at(rows, core.order_rows({ vector.at(observed.time, rows) }, #rows))
    rows = vector.at(rows, core.group_rows({ vector.at(observed.subject, rows) }, #rows).first)
  end
  local gaps = core.count_missing(core.gather(d:vectors(names), d.size, rows), #rows)
  rows = vector.at(rows, (vector.where({ "equal", gaps, 0 }, #rows)))
  if #rows == 0 then
    errors.raise("%s: no row has all of %s", owner, text.some(names))
  end
  return rows, observed and observed.weight and vector.at(observed.weight, rows) or nil
end

---One for each imputation, or else only one.
---@param model plateau.Fit
---@param d plateau.Frame
---@param over? string a variable that is needed too
---@param owner string
---@return plateau.Population[]
function population.of(model, d, over, owner)
  fitted.inference(model, owner)
  local names = list.unique(list.concat(population.variables(model), { over }))
  return list.map(completed.of(model, d), function(one)
    local rows, weight = rows_of(one.data, names, owner)
    local patients = one.data:rebuilt(names, one.data:gather(names, rows), #rows)
    patients.outcome = nil
    return { model = one.model, source = one.data, patients = patients, weight = weight }
  end)
end

---@param source plateau.Column
---@param value number
---@return plateau.Level
local function level_of(source, value)
  return { label = column.show(source, value), column = column.with_values(source, core.vector { value }) }
end

---A variable's name, without the prefix that Stata's margins and contrast allow.
---@param d plateau.Frame
---@param typed? string
---@return string?
function population.bare(d, typed)
  return typed and not d.columns[typed] and typed:match "^[ir]%.(.+)" or typed
end

---A variable's values in the data.
---@param group { patients: plateau.Frame }
---@param name string
---@param owner string
---@return plateau.Level[]
function population.values(group, name, owner)
  local source = group.patients:find(name)
  local values = column.distinct(source)
  if #values > MOST_LEVELS then
    errors.raise("%s: '%s' has %d values; group them, or choose some (see 'help %s')", owner, name, #values, owner)
  end
  return list.map(values, function(value)
    return level_of(source, value)
  end)
end

---The levels of one of the model's variables: those that were chosen, or a factor's with its base first, or else all.
---@param group plateau.Population
---@param name string
---@param chosen? (number|string)[]
---@param owner string
---@return plateau.Level[]
function population.levels(group, name, chosen, owner)
  local model = group.model
  if not list.positions(population.variables(model))[name] then
    local hint = errors.suggest(name, population.variables(model))
    errors.raise("%s: the model has no variable '%s'%s", owner, name, hint ~= "" and hint or "; 'over' groups by any")
  end
  local source, known = group.source:find(name), nil
  for _, term in ipairs(terms.simple(list.concat(model.terms.incidence, model.terms.latency))) do
    known = known or term.variable == name and term.levels or nil
  end
  if not (known or chosen) then
    -- One that changes over time may have a value that nobody starts with.
    return population.values({ patients = model.patients and group.source or group.patients }, name, owner)
  end
  local stored = {}
  for _, value in ipairs((known or source.levels or source.value_labels) and column.distinct(source) or {}) do
    stored[column.show(source, value)] = value
  end
  return list.map(chosen or known, function(wanted)
    local number = source.type ~= "text" and tonumber(wanted)
    local label = not stored[wanted] and number and column.show(source, number + 0.0) or tostring(wanted)
    if known and not list.positions(known)[label] or not (known or stored[label] or number) then
      local others = known and "; it has " .. text.some(known, 10) or ""
      errors.raise("%s: '%s' has no value '%s'%s", owner, name, text.plain(wanted), others)
    end
    local value = stored[label] or number
    return value and level_of(source, value + 0.0) or { label = label, column = column.texts { label } }
  end)
end

---Those of the patients who have a value.
---@param group plateau.Population
---@param name string
---@param level plateau.Level
---@return plateau.Population
function population.within(group, name, level)
  local patients = group.patients
  local rows = vector.where({ "equal", patients:find(name).values, level.column.values[1] }, patients.size)
  local weight = group.weight and vector.at(group.weight, rows)
  return { model = group.model, source = group.source, patients = patients:take(rows), weight = weight }
end

---@param patients plateau.Frame
---@param settings table<string, plateau.Level>
---@return plateau.Frame
function population.set(patients, settings)
  local names = list.keys(settings)
  return patients:with(
    names,
    list.map(names, function(name)
      local one = settings[name].column
      return column.with_values(one, vector.of(one.values[1], patients.size))
    end)
  )
end

---A term that was omitted for repeating others can stay out only while it goes on repeating them.
---@param group plateau.Population all of the patients
---@param part plateau.Part
---@param columns plateau.Vector[] of the changed ones
---@return boolean
local function needs_omitted(group, part, columns)
  local model = group.model
  local omitted = list.filter(list.range(#columns), function(j)
    return not covariance.position(model.inference, { part = part, column = j })
  end)
  if #omitted == 0 then
    return false
  end
  local originals = terms.columns(group.patients, model.terms[part])
  local both = list.map(originals, function(original, j)
    return core.vector(list.append(core.array(original), core.array(columns[j])))
  end)
  local freed =
    list.without(core.redundant_columns(originals, group.patients.size), core.redundant_columns(both, #both[1]))
  return #list.without(omitted, freed) < #omitted
end

---The predictors of patients whose variables were set.
---@param group plateau.Population all of the patients, as they are
---@param changed plateau.Frame
---@param parts? plateau.Part[] those that matter; both by default
---@return plateau.Predictors
---@return string? open why the model cannot speak for them
function population.predictors(group, changed, parts)
  local found = predict.of_frame(group.model, changed)
  for _, part in ipairs(changed.size > 0 and (parts or PARTS) or {}) do
    if core.count_complete(found.columns[part], changed.size) < changed.size then
      return found, "empty cell"
    elseif needs_omitted(group, part, found.columns[part]) then
      return found, "not estimable"
    end
  end
  return found, changed.size == 0 and "no patients" or nil
end

---@param values plateau.Vector
---@param weight? plateau.Vector
---@return number
function population.mean(values, weight)
  local weighted = weight and vector.of({ "multiply", values, weight }, #values) or values
  return core.aggregate(weighted, nil, "sum")[1] / (weight and core.aggregate(weight, nil, "sum")[1] or #values)
end

return population
