-- One row a patient, from data that may have several. Genes are tested between patients, against the sum of the
-- residuals of each one's rows.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

---@class plateau.ScanPatients
---@field outcome plateau.Outcome from each one's first entry to their last exit
---@field rows integer[] each one's first, in the frame
---@field forced plateau.Vector[] at the start
---@field columns plateau.Vector[] the genes
---@field groups? plateau.Groups of the design's rows, if some patients have several

local patients = {}

---@param built plateau.Design
---@param forced plateau.Vector[]
---@param genes { names: string[], columns: plateau.Vector[] }
---@param owner string
---@return plateau.ScanPatients
function patients.of(built, forced, genes, owner)
  local seen, n = built.problem.outcome, built.n
  if not seen.subject then
    return { outcome = seen, rows = built.rows, forced = forced, columns = genes.columns }
  end
  seen:refuse_beyond({ "entry", "cause", "weight", "subject" }, owner .. ", with several rows a patient,")
  local groups, by_time = core.group_rows({ seen.subject }, n), core.order_rows({ seen.time }, n)
  local in_order = core.group_rows({ vector.at(seen.subject, by_time) }, n)
  local first, last = core.aggregate(by_time, in_order, "first"), core.aggregate(by_time, in_order, "last")
  local columns = core.gather(genes.columns, n, first)
  for j, own in ipairs(columns) do
    if #vector.where({ "unequal", vector.at(own, groups.of), genes.columns[j] }, n) > 0 then
      errors.raise("%s: '%s' changes between a patient's rows, and a candidate must not", owner, genes.names[j])
    end
  end
  return {
    outcome = value.new {
      entry = seen.entry and vector.at(seen.entry, first),
      time = vector.at(seen.time, last),
      event = vector.at(seen.event, last),
      cause = seen.cause and vector.at(seen.cause, last),
      weight = seen.weight and vector.at(seen.weight, first),
    },
    rows = vector.integers(vector.at(core.vector(built.rows), first)),
    forced = core.gather(forced, n, first),
    columns = columns,
    groups = groups,
  }
end

return patients
