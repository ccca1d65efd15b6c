-- The `if` that each model was fitted under, so that its checks find its patients as Stata's do through e(sample).

---@type table<plateau.Fit, string?>
return setmetatable({}, { __mode = "k" })
