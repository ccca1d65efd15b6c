-- The options for sandwich standard errors, which several methods share.

---@type table<string, plateau.Option>
return {
  robust = { name = "robust", type = "boolean", help = "Sandwich standard errors, which weights and clusters imply." },
  cluster = { name = "cluster", type = "variable", help = "Rows with the same value of this are not independent." },
}
