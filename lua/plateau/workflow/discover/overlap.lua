-- Patients who are in both cohorts would confirm any finding. They are known by a hash of some genes' values.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local warnings = require "plateau.base.warnings"

---@class plateau.Fingerprint
---@field genes string[]
---@field hashes table<integer, integer>

local overlap = {}

local GENES = 12

---Four digits, so that a patient is known again in a file that was saved with fewer.
---@param columns plateau.Vector[]
---@param row integer
---@return integer
local function hash(columns, row)
  local cells = list.map(columns, function(values)
    return ("%.4g"):format(values[row])
  end)
  return core.derive_seed(0, table.concat(cells, " "))
end

---@param d plateau.Frame
---@param rows integer[] those that were used
---@param leading string[] genes
---@return plateau.Fingerprint? fingerprint nil if the genes, such as rare mutations, do not tell patients apart
function overlap.fingerprint(d, rows, leading)
  local genes = list.filter(list.first(leading, GENES), function(gene)
    return d.columns[gene]
  end)
  local columns = d:vectors(genes)
  local hashes = list.map(rows, function(row)
    return hash(columns, row)
  end)
  return #list.unique(hashes) == #rows and { genes = genes, hashes = list.positions(hashes) } or nil
end

---@param fingerprint plateau.Fingerprint?
---@param d plateau.Frame the second cohort
---@param names table<string, string> its names for the first cohort's genes
---@return plateau.Frame others
---@return plateau.Warning[]
function overlap.without_known(fingerprint, d, names)
  local own = {}
  for _, gene in ipairs(fingerprint and fingerprint.genes or {}) do
    own[#own + 1] = names[gene]
  end
  if not fingerprint or #own < #fingerprint.genes then
    return d, {}
  end
  local columns = d:vectors(own)
  local others = list.filter(list.range(d.size), function(row)
    return not fingerprint.hashes[hash(columns, row)]
  end)
  if #others < d.size / 10 then
    errors.raise(
      "replicate: %d of these %d patients are the discovery's own; give another cohort",
      d.size - #others,
      d.size
    )
  end
  local warning = warnings.new("discovery.same_patients", { shared = d.size - #others, n = d.size })
  return #others < d.size and d:take(others) or d, { #others < d.size and warning or nil }
end

return overlap
