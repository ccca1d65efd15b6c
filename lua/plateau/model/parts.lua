-- The two linear predictors of a cure model.

---@type plateau.Part[]
return { "incidence", "latency" }
