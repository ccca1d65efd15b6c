-- An engine fits whole paths of penalized models. Tuning, prediction and selection work with any of them.

---Each vector has one value a point, the sparsest first. A path may end before its grid does.
---@class plateau.Path
---@field loglik plateau.Vector of the training rows
---@field parameters plateau.Vector how many are not zero
---@field score? plateau.Vector of the held-out rows
---@field nested? boolean false if the points are not in order of sparsity, as on a grid of two lambdas
---@field whole? boolean false if the path ended before its grid

---@class plateau.Estimate
---@field coefficients table<plateau.Part, table<integer, number>> standardized and non-zero, forced-in columns first
---@field intercept? number at the means; nil without cure
---@field baseline plateau.Baseline at the means
---@field loglik number
---@field parameters integer
---@field unidentified? table<plateau.Part, table<integer, number>> those of the coefficients that the data leave open
---@field warnings? string[]
---@field inference? table

---@class plateau.Engine
---@field grid fun(problem: plateau.Problem, spec: plateau.Spec): any
---@field paths fun(problems: plateau.Problem[], grid: any, spec: plateau.Spec): plateau.Path[]
---@field extend? fun(grid: any): any a longer grid, or nil
---@field points fun(path: any): string[], (plateau.Vector|number[])[] the step or lambda of each point
---@field estimate fun(path: any, point: integer): plateau.Estimate

local engines = {}

---@param spec plateau.Spec
---@return plateau.Engine
function engines.choose(spec)
  return (require(spec.method == "gmifs" and "plateau.model.engines.gmifs" or "plateau.model.engines.penalized"))
end

---Whether the model is fitted by Newton's method on a parametric likelihood, and not along a path.
---@param spec plateau.Spec
---@return boolean
function engines.is_parametric_mle(spec)
  return spec.method == "mle" and spec.model ~= "cox"
end

return engines
