-- The options that say how a point on a path is chosen.

local errors = require "plateau.base.errors"
local families = require "plateau.model.families"

local tuning_options = {
  {
    name = "criterion",
    type = "string",
    choices = { "loglik", "cure_c", "harrell_c", "aic", "aicc", "bic", "ebic" },
    help = "What tuning optimizes: a held-out score (loglik; harrell_c for C-Mix) or an information criterion.",
  },
  {
    name = "rule",
    type = "string",
    choices = { "best", "1se", "1sd" },
    help = "Take the best held-out score, or the sparsest model within a standard error or deviation of it.",
  },
  { name = "folds", type = "integer", min = 2, max = 1000, default = 5, help = "Folds of the cross-validation." },
  {
    name = "holdout",
    type = "number",
    min = 0.05,
    max = 0.5,
    help = "Tune on one split that holds out this share of the rows, in place of folds; SCinCRM holds out a third.",
  },
}

---The criteria that need folds.
tuning_options.HELD_OUT = { loglik = true, cure_c = true, harrell_c = true }

---@param spec table
---@param given table
---@param owner string
function tuning_options.complete(spec, given, owner)
  local function refuse_any(names, reason)
    for _, name in ipairs(names) do
      if given[name] ~= nil then
        errors.raise("%s: option '%s' %s", owner, name, reason)
      end
    end
  end
  local family, criterion = families.of(spec), spec.criterion or "loglik"
  local usual = tuning_options.HELD_OUT[criterion] and not spec.lambda and not spec.holdout and family.validation or {}
  spec.criterion, spec.rule = criterion, spec.rule or usual.rule or "best"
  spec.holdout = spec.holdout or not given.folds and spec.rule == "best" and usual.holdout or nil
  if spec.steps or spec.lambda then
    local reason = "is for tuning, which a given steps or lambda turns off"
    refuse_any({ "max_steps", "criterion", "rule", "folds", "holdout" }, reason)
  elseif not tuning_options.HELD_OUT[criterion] then
    refuse_any({ "rule", "folds", "holdout" }, "is for cross-validation, which " .. criterion .. " does not use")
  elseif criterion == "cure_c" and not (spec.cure and family.has_latency) then
    errors.raise('%s: cure_c needs a cure fraction and latency covariates; use criterion = "harrell_c"', owner)
  elseif criterion ~= "loglik" and family.has_latency and not spec.candidates.latency then
    errors.raise("%s: %s ranks by latency, which has no candidates; tune by loglik", owner, criterion)
  elseif spec.holdout then
    refuse_any({ "folds" }, "and option 'holdout' are two ways to tune; give one")
    refuse_any(spec.rule ~= "best" and { "rule" } or {}, "needs the spread across folds; give folds, not holdout")
  end
end

return tuning_options
