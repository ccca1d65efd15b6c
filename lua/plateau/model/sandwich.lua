-- The options for sandwich standard errors, and what implies them, which several methods share.

local sandwich = {
  robust = { name = "robust", type = "boolean", help = "Sandwich standard errors, which weights and clusters imply." },
  cluster = { name = "cluster", type = "variable", help = "Rows with the same value of this are not independent." },
}

---Whether they were asked for, or the likelihood's own errors would be wrong.
---@param design plateau.Design
---@param spec plateau.Spec
---@return true?
function sandwich.is_needed(design, spec)
  return (design.problem.outcome.weight or spec.robust or spec.cluster or design.recurrent) and true or nil
end

return sandwich
