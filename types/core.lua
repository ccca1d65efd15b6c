---@meta plateau.core
-- The C module. Each file under types/core describes the primitives of its namesake in src/bind/primitives.

---Contiguous doubles that never change. `#v`, `v[i]` and `ipairs(v)` work. A missing value is NaN.
---@class plateau.Vector
---@field [integer] number
---@operator len: integer

---@alias plateau.Part "incidence"|"latency"

---@class plateau.ProblemPart
---@field forced plateau.Vector[]
---@field candidates plateau.Vector[]

---The data of one fit; see include/plateau/problem.h.
---@class plateau.Problem
---@field outcome plateau.Outcome
---@field incidence? plateau.ProblemPart
---@field latency? plateau.ProblemPart
---@field held_out? plateau.Vector 1 for each row that is scored and not fitted
---@field criterion? "loglik"|"cure_c"|"harrell_c"
---@field cutoff? number

---@class plateau.core
local core = {}

return core
