---@meta

---@class plateau.core
local core = {}

---See include/plateau/model.h. Each name is that of a piece in src/likelihood.
---@class plateau.Model
---@field law string "extreme", "normal", "logistic", "gengamma", "gamma" or "genf"
---@field baseline string "loglinear", "exponential", "gompertz", "spline" or "step"
---@field cure string "none", "mixture", "promotion" or "nonmixture"
---@field knots? plateau.Vector a spline's, boundaries included, or to predict, the times of a step baseline's jumps
---@field shape? plateau.Vector[] standardized columns, with a value for each row that is fitted or predicted

---The names of the numbers in a `baseline` vector, such as "log_rate". A step baseline's are cumulative hazards, one
---for each knot, and have none.
---@param model plateau.Model
---@return string[]
function core.baseline_names(model) end

---@param model plateau.Model
---@param baseline plateau.Vector
---@return boolean
function core.baseline_is_sound(model, baseline) end

---@class plateau.LikelihoodPoint
---@field model plateau.Model
---@field incidence? plateau.Vector the predictor, intercept included; zero if absent
---@field latency? plateau.Vector
---@field baseline? plateau.Vector if absent, the one that maximizes the likelihood; a step baseline always is

---@class plateau.LikelihoodRows
---@field baseline plateau.Vector
---@field knots? plateau.Vector of a step baseline
---@field value? plateau.Vector each row's log-likelihood, without its weight, if the baseline is smooth

---@param outcome plateau.Outcome
---@param at plateau.LikelihoodPoint
---@return plateau.LikelihoodRows
function core.likelihood(outcome, at) end

---See include/plateau/predict.h.
---@class plateau.PredictionJob
---@field model plateau.Model where nobody is cured, give it no cure
---@field baseline plateau.Vector
---@field incidence? plateau.Vector the predictor, intercept included; needed with cure
---@field latency plateau.Vector
---@field quantity "cured"|"survival"|"hazard" the first is given no event by the time
---@field time? number 0 by default
---@field times? plateau.Vector instead, one for each row
---@field weight? plateau.Vector of each row in the mean
---@field mean_only? boolean
---@field uncertainty? plateau.Uncertainty over all of core.maximize's parameters, or all but the baseline's
---@field standardized? table<plateau.Part, plateau.Vector[]> with it, the columns of those parameters
---@field z? number how many standard errors an interval reaches to each side

---@class plateau.Prediction
---@field value plateau.Vector
---@field se plateau.Vector given an uncertainty, as are the limits and the gradient
---@field lower plateau.Vector
---@field upper plateau.Vector
---@field mean number
---@field mean_gradient plateau.Vector

---@param job plateau.PredictionJob
---@return plateau.Prediction
function core.predict(job) end
