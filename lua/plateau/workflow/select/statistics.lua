-- How important each gene and each of its knockoffs is, from a fit that cannot tell which is which.

local core = require "plateau.core"
local designs = require "plateau.model.design"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local options = require "plateau.base.options"
local posterior = require "plateau.workflow.select.posterior"
local roles = require "plateau.model.design.roles"
local tuning = require "plateau.model.tuning"
local unmasking = require "plateau.workflow.select.unmasking"

local PARTS = require "plateau.model.parts"

local statistics = {}

---@class plateau.Evidence
---@field importance plateau.Vector 1 + copies values for each unit, the real one first
---@field effect plateau.Vector each real gene's standardized coefficient; missing if the part was not offered it
---@field probability? plateau.Vector that the gene is in the model as itself
---@field w? plateau.Vector for each unit, if it rests on more than this importance

---The genes and their knockoffs, shuffled. Columns are numbered through the versions: first every gene, then every
---first knockoff, and so on.
---@class plateau.Augmented
---@field versions any[] arrays of columns, or for the posterior their packed form
---@field count integer of versions
---@field candidates table<plateau.Part, integer[]> columns, with each gene's copies side by side
---@field focus? plateau.Part the one that is judged by this fit, if not both
---@field seed integer

---@alias plateau.Inspector fun(knockoffs: plateau.Vector[]) sees a set of knockoffs, and must not keep it

---Weights are by place among a part's candidates.
---@alias plateau.Weights { importance: plateau.Vector, effect: plateau.Vector }
---@alias plateau.Candidates table<plateau.Part, integer[]>
---@alias plateau.Weighing fun(candidates: plateau.Candidates): table<plateau.Part, plateau.Weights>, plateau.Tuned?
---@alias plateau.Weigher fun(plan: plateau.Plan, augmented: plateau.Augmented): plateau.Weighing

---@param plan plateau.Plan
---@param versions plateau.Vector[][]
---@param numbers integer[]
---@return { terms: plateau.Term[], columns: plateau.Vector[] }
local function look_up(plan, versions, numbers)
  local genes, terms, columns = #plan.terms, {}, {}
  for place = 1, #numbers do
    local before = numbers[place] - 1
    local j = before % genes + 1
    terms[place], columns[place] = plan.terms[j], versions[before // genes + 1][j]
  end
  return { terms = terms, columns = columns }
end

---@param plan plateau.Plan
---@param augmented plateau.Augmented
---@param numbers plateau.Candidates
---@return plateau.Design
---@return plateau.Spec
local function to_fit(plan, augmented, numbers)
  local incidence = look_up(plan, augmented.versions, numbers.incidence)
  local latency = numbers.latency == numbers.incidence and incidence
    or look_up(plan, augmented.versions, numbers.latency)
  return designs.with_candidates(plan.design, { incidence = incidence, latency = latency }),
    options.merge(plan.spec, { seed = augmented.seed })
end

---@param plan plateau.Plan
---@param augmented plateau.Augmented
---@param numbers plateau.Candidates
---@return table<plateau.Part, plateau.Weights>
---@return plateau.Tuned
local function coefficients(plan, augmented, numbers)
  local design, spec = to_fit(plan, augmented, numbers)
  local tuned, weights = tuning.run(design, spec), {}
  for _, part in ipairs(PARTS) do
    local forced, importance, effect = #design.terms[part].forced, {}, {}
    for number, value in pairs(tuned.estimate.coefficients[part] or {}) do
      if number > forced then
        importance[number - forced], effect[number - forced] = math.abs(value), value
      end
    end
    local count = #numbers[part]
    weights[part] = { importance = core.sparse_vector(importance, count), effect = core.sparse_vector(effect, count) }
  end
  return weights, tuned
end

---@type table<string, plateau.Weigher>
local WEIGHERS = { posterior = posterior.weigher }

function WEIGHERS.coefficient(plan, augmented)
  return function(candidates)
    return coefficients(plan, augmented, candidates)
  end
end

---A method's own importance, such as the gain of a tree's splits. It has no direction.
function WEIGHERS.gain(plan, augmented)
  return function(candidates)
    local gains, weights = methods.of(plan.spec).importance(to_fit(plan, augmented, candidates)), {}
    for _, part in ipairs(PARTS) do
      local zeros = core.sparse_vector({}, #candidates[part])
      weights[part] = { importance = gains[part] or zeros, effect = zeros }
    end
    return weights
  end
end

---@param arranged integer[] the shuffled columns of every gene
---@param genes integer[] some of the genes, in order
---@param count integer of versions
---@return integer[]
local function columns_of(arranged, genes, count)
  if #genes * count == #arranged then
    return arranged
  end
  local columns = {}
  for _, j in ipairs(genes) do
    table.move(arranged, (j - 1) * count + 1, j * count, #columns + 1, columns)
  end
  return columns
end

---Undoes the shuffle, and sums importance within units.
---@param plan plateau.Plan
---@param augmented plateau.Augmented
---@param part plateau.Part
---@param weights plateau.Weights
---@param undecidable integer[] the units that have two equal copies
---@return plateau.Evidence
local function collect(plan, augmented, part, weights, undecidable)
  local importance, effect, own = core.unshuffle(weights.importance, weights.effect, {
    columns = augmented.candidates[part],
    unit_of = plan.unit_of,
    units = plan.units,
    copies = augmented.count,
    undecidable = undecidable,
  })
  return { importance = importance, effect = effect, probability = plan.spec.statistic == "posterior" and own or nil }
end

---The candidates with the real gene in the place of each knockoff of the units that are no longer masked.
---@param plan plateau.Plan
---@param augmented plateau.Augmented
---@param masked table<integer, any>
---@return table<plateau.Part, integer[]>
local function unmask(plan, augmented, masked)
  return roles.for_parts(augmented.candidates, function(numbers)
    return list.map(numbers, function(number)
      local j = (number - 1) % #plan.terms + 1
      return masked[plan.unit_of[j]] and number or j
    end)
  end)
end

---@param plan plateau.Plan
---@param copies integer
---@param seed integer
---@param inspect? plateau.Inspector
---@return (plateau.Vector[]|userdata)[] versions the genes, then each set of knockoffs; packed for the posterior
---@return plateau.Vector[] keys to shuffle them by
local function draw_versions(plan, copies, seed, inspect)
  local packing, versions, keys = plan.spec.statistic == "posterior", {}, {}
  local keying = { order = plan.design.order, seed = core.derive_seed(seed, "swap"), threads = plan.spec.threads }
  local function take(columns)
    keys[#keys + 1] = core.column_keys(columns, keying)
    versions[#keys] = packing and posterior.pack(plan, columns) or columns
    if inspect and #keys == 2 then
      inspect(columns)
    end
  end
  take(plan.columns)
  plan.samplers[copies]:each(core.derive_seed(seed, "knockoffs"), take, packing)
  return versions, keys
end

---Draws this many knockoffs of each gene, and fits them.
---@param plan plateau.Plan
---@param copies integer
---@param seed integer
---@param focus? plateau.Part
---@param inspect? plateau.Inspector
---@return table<plateau.Part, plateau.Evidence>
---@return plateau.Tuned? tuned with the coefficient statistic
function statistics.weigh(plan, copies, seed, focus, inspect)
  seed = core.derive_seed(seed, copies)
  local versions, keys = draw_versions(plan, copies, seed, inspect)
  local arranged, undecidable = core.shuffle_copies(keys, plan.unit_of)
  local augmented = { versions = versions, count = #versions, candidates = {}, focus = focus, seed = seed }
  for _, part in ipairs(PARTS) do
    augmented.candidates[part] = columns_of(arranged, plan.genes[part], #versions)
  end
  local weigh, evidence = WEIGHERS[plan.spec.statistic](plan, augmented), {}
  local weights, tuned = weigh(augmented.candidates)
  for _, part in ipairs(PARTS) do
    evidence[part] = collect(plan, augmented, part, weights[part], undecidable)
  end
  if focus == "incidence" then
    unmasking.refine(plan, evidence.incidence, function(masked)
      return collect(plan, augmented, focus, weigh(unmask(plan, augmented, masked))[focus], undecidable)
    end)
  end
  return evidence, tuned
end

return statistics
