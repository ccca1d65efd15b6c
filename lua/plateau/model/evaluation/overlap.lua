-- Whether a cohort holds patients whom a model was fitted to. The model keeps sketches of its patients, with one
-- small whole number for each: enough to notice dozens of shared patients, too little to settle the case of any one.

local core = require "plateau.core"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local shape = require "plateau.io.shape"

---@class plateau.Sketch
---@field outcome boolean whether a patient's time and event are in the key
---@field variables string[] the rest of the key
---@field bits integer
---@field stride integer
---@field sums number[]
---@field chance number that an unrelated patient has the key of one in training

local overlap = {}

overlap.SHAPE = shape.array(shape.record {
  outcome = shape.boolean,
  variables = shape.array(shape.text),
  bits = shape.count,
  stride = shape.count,
  sums = shape.array(shape.finite),
  chance = shape.at_least(0),
})

local MOST_BUCKETS, KEY_VARIABLES = 2048, 3

-- Variables count to three digits, so that a rounded copy of the data is still known. A time alone needs five.
local BITS, TIME_BITS = 10, 17

-- Above these chances a key does not tell patients apart: that of the outcome or the variables, and that of both.
local MOST_CHANCE, MOST_JOINT_CHANCE = 0.02, 0.25

-- In standard errors, which unrelated cohorts pass once in ten thousand.
local CLEAR = 3.7

---@param d plateau.Frame
---@param rows integer[]
---@param key { outcome: boolean, variables: string[], bits: integer, stride: integer }
---@param buckets integer
---@return plateau.Vector sums
---@return integer distinct
---@return integer repeated
local function sketch_of(d, rows, key, buckets)
  local observed = outcome.of(d, "validate")
  local columns = list.concat(key.outcome and { observed.time, observed.event } or {}, d:vectors(key.variables))
  local settings = { bits = key.bits, stride = key.stride, buckets = buckets }
  return core.sketch_rows(#rows < d.size and core.gather(columns, d.size, rows) or columns, #rows, settings)
end

---@param d plateau.Frame
---@param name string
---@return boolean
local function is_number(d, name)
  return d.columns[name] ~= nil and d.columns[name].type == "number"
end

---@param d plateau.Frame
---@param design plateau.Design
---@return string[] the first by name among the candidates, and among the forced-in variables
local function key_variables(d, design)
  local chosen = {}
  for _, role in ipairs { "candidates", "forced" } do
    local terms = list.concat(design.terms.incidence[role], design.terms.latency[role])
    local names = list.filter(list.unique(list.pluck(terms, "variable")), function(name)
      return is_number(d, name)
    end)
    for _, place in ipairs(list.first(core.text_order(names), KEY_VARIABLES)) do
      chosen[#chosen + 1] = names[place]
    end
  end
  return list.unique(chosen)
end

---Outcomes and variables are sketched apart, since a later file may have longer follow-up or new normalization.
---@param d plateau.Frame
---@param design plateau.Design built from it
---@return plateau.Sketch[]
function overlap.fingerprint(d, design)
  local variables, stride, sketches = key_variables(d, design), math.ceil(design.n / MOST_BUCKETS), {}
  local function add(with_outcome, names, bits, most_chance)
    local key = { outcome = with_outcome, variables = names, bits = bits, stride = stride }
    local sums, distinct, repeated = sketch_of(d, design.rows, key, math.ceil(design.n / stride))
    -- Good and Turing: keys that were seen twice say how often a new patient's will have been seen.
    key.sums, key.chance = core.array(sums), 2 * repeated / math.max(1, distinct)
    sketches[#sketches + 1] = key.chance <= most_chance and key or nil
  end
  add(true, {}, TIME_BITS, variables[1] and MOST_CHANCE or MOST_JOINT_CHANCE)
  if variables[1] then
    add(false, variables, BITS, MOST_CHANCE)
    if not sketches[1] then
      add(true, variables, BITS, MOST_JOINT_CHANCE)
    end
  end
  return sketches
end

---@param sketch plateau.Sketch
---@param d plateau.Frame
---@param rows integer[]
---@return number share of the rows; zero unless chance is ruled out
local function shared_by(sketch, d, rows)
  for _, name in ipairs(sketch.variables) do
    if not is_number(d, name) then
      return 0
    end
  end
  local sums, distinct = sketch_of(d, rows, sketch, #sketch.sums)
  local product, squares = 0, 0
  for k, sum in ipairs(sketch.sums) do
    product, squares = product + sum * sums[k], squares + sum * sum
  end
  -- The chance is itself estimated, and differs between cohorts, so twice as much is allowed.
  local excess = product - 2 * sketch.chance * distinct
  return excess > CLEAR * math.sqrt(distinct * squares / #sketch.sums) and math.min(1, product / distinct) or 0
end

---@param trained { sample: plateau.Sketch[]? } a model or a selection
---@param d plateau.Frame
---@param rows integer[] with an outcome
---@return number? share of these rows that it was fitted to, roughly; nil if there is no sign of any
function overlap.share(trained, d, rows)
  local share = 0
  for _, sketch in ipairs(trained.sample or {}) do
    share = math.max(share, shared_by(sketch, d, rows))
  end
  return share > 0 and share or nil
end

return overlap
