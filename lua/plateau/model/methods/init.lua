-- One record a way of fitting. It brings its own options, estimate, predictors, stored details and printed line.

local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

---@class plateau.Estimate
---@field coefficients table<string, table<integer, number>> standardized, by part and column; forced-in columns first
---@field intercept? number at the means; nil without cure
---@field baseline plateau.Baseline at the means
---@field loglik number
---@field parameters number
---@field cure_fraction? number if the coefficients alone do not give it
---@field cutoff? number the default one, if it came free
---@field unidentified? table<plateau.Part, table<integer, number>> those of the coefficients that the data leave open
---@field warning_records? plateau.Warning[]
---@field inference? plateau.Inference
---@field details? table plain data that only the method reads

---@alias plateau.Columns table<string, plateau.Vector[]> by part, the shape included

---@class plateau.Method
---@field name string the value of `method`
---@field title string|fun(fit: plateau.Fit): string follows "by"
---@field penalized? boolean it fits candidates
---@field options plateau.Option[] those that it takes, besides the ones that all do
---@field scope? string where its options belong, if not simply to it
---@field fits fun(family: plateau.Family, spec: plateau.Spec): any
---@field any_cure? boolean it fits other kinds of cure than the mixture
---@field honours? string[]|fun(family: plateau.Family): string[] fields of the outcome
---@field complete? fun(spec: table, given: table, owner: string) fills in defaults, and refuses what makes no sense
---@field engine? plateau.Engine if it tunes along a path; otherwise it has `estimate`
---@field estimate? fun(design: plateau.Design, spec: plateau.Spec): plateau.Estimate
---@field predictors? fun(fit: plateau.Fit, columns: plateau.Columns, n: integer): table<plateau.Part, plateau.Vector>
---what it adds to the linear predictors, from the values of the fit's terms
---@field importance? fun(design: plateau.Design, spec: plateau.Spec): table<plateau.Part, plateau.Vector> for `select`
---@field stored? plateau.Shape of its details
---@field describe? fun(fit: plateau.Fit): string? printed under the heading
---@field at_time? fun(fit: plateau.Fit, d: plateau.Frame, latency: table, time: number, z: number?): string[], any[]
---its own predictions at a time, from the latency's `risk` and `columns`
---@field report? string the module of report/fit/ that prints the fit, in place of the usual tables

local methods = {}

---@return plateau.Method[]
function methods.all()
  return list.map(require "plateau.model.methods.order", function(file)
    return (require("plateau.model.methods." .. file))
  end)
end

---Every method's options, once each.
---@return plateau.Option[]
function methods.options()
  return list.unique(list.concat(table.unpack(list.pluck(methods.all(), "options"))))
end

---@param method plateau.Method
---@param name string
---@return boolean
local function takes(method, name)
  return list.positions(list.pluck(method.options, "name"))[name] ~= nil
end

---@param spec plateau.Spec
---@return plateau.Method[] those that can fit the model
local function able(spec)
  return list.filter(methods.all(), function(method)
    local fits_cure = method.any_cure or type(spec.cure) ~= "string"
    return fits_cure and not method.penalized == not spec.candidates and method.fits(families.of(spec), spec)
  end)
end

---@param some plateau.Method[]
---@param names string[] of options
---@return plateau.Method? the first of those that take the most
local function best_for(some, names)
  local best, most = nil, -1
  for _, method in ipairs(some) do
    local taken = #list.filter(names, function(name)
      return takes(method, name)
    end)
    if taken > most then
      best, most = method, taken
    end
  end
  return best
end

---The method of a checked specification, or of a fit's. Records that share a name are told apart by their options.
---@param spec plateau.Spec
---@return plateau.Method
function methods.of(spec)
  local named = list.filter(able(spec), function(method)
    return method.name == spec.method
  end)
  return (assert(best_for(named, list.keys(spec)), "no such method"))
end

---The method that the user named or that their options imply. It refuses the options of others.
---@param spec table
---@param given table
---@param owner string
---@param defaults? string[] the methods to choose from if none is named
---@return plateau.Method
function methods.choose(spec, given, owner, defaults)
  local possible, names = able(spec), list.keys(options.pick(methods.options(), given))
  local wanted = spec.candidates and (spec.method and { spec.method } or defaults)
  local chosen = best_for(
    list.filter(possible, function(method)
      return not wanted or list.positions(wanted)[method.name]
    end),
    names
  )
  if not chosen then
    local advice = possible[1] and ('use method = "%s"'):format(possible[1].name) or "choose another model"
    local method = spec.method and ('method = "%s"'):format(spec.method) or "this command"
    local model = families.of(spec).title .. (type(spec.cure) == "string" and " " .. spec.cure or "")
    return errors.raise("%s: %s does not fit this %s model; %s", owner, method, model, advice)
  end
  for _, name in ipairs(names) do
    if not takes(chosen, name) then
      local home = assert(best_for(methods.all(), { name }))
      local reason = home.scope
        or not spec.candidates and "needs candidates"
        or ('belongs to method = "%s", and this fit is by "%s"'):format(home.name, chosen.name)
      errors.raise("%s: option '%s' %s", owner, name, reason)
    end
  end
  return chosen
end

---Stops if the specification's method would ignore a part of the outcome.
---@param spec plateau.Spec
---@param outcome plateau.Outcome
---@param owner string
function methods.refuse_ignored(spec, outcome, owner)
  local honours, family = methods.of(spec).honours or {}, families.of(spec)
  local what = ('%s: the %s %s by method = "%s"'):format(
    owner,
    family.title,
    spec.cure and "cure model" or "model",
    spec.method
  )
  outcome:refuse_beyond(type(honours) == "function" and honours(family) or honours --[[@as string[] ]], what)
end

return methods
