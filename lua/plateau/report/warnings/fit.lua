-- The words of a model's warnings; see base/warnings.lua.

local COMPARE = "Run `plateau.curetest`, and compare with `cure = false`."
local UNIDENTIFIED = "The data do not identify {names} in {part}: "
local FAILED = "{failures} of {drawn} bootstrap samples could not identify every term"

return {
  at_boundary = "The cure fraction is at its boundary of zero: the data show no plateau, so the incidence part is "
    .. "not identified. The latency estimates are those of the model without cure.",
  near_boundary = "The cure fraction cannot be told from its boundary of zero: the data show no clear plateau, so "
    .. "the incidence part is unreliable. "
    .. COMPARE,
  drifted = "The cure fraction has drifted to its boundary of zero, so the incidence estimates mean nothing. "
    .. COMPARE,
  omitted = "Omitted {names} from {part}: constant, or collinear with earlier terms.",
  empty_cells = "No patient has {cells}. Such a patient gets no prediction, and a term that compares with such "
    .. "patients has no estimate. Merge levels, or choose other base levels.",
  not_identified = function(warning)
    local cause = warning.penalized and "the terms are collinear, or they separate the outcomes"
      or warning.part == "incidence" and "some patients are fitted as certainly cured or certainly not (separation)"
      or "too few events show when some group fails"
    return UNIDENTIFIED
      .. cause
      .. ". Drop terms or merge levels"
      .. (warning.firth and ", or use `firth = true`." or ".")
  end,
  unstable = "The data barely identify {names} in {part} (near separation or near collinearity). "
    .. "Drop or combine terms.",
  baseline_not_identified = function(warning)
    local held = warning.held_at and ", which was held at {held_at:%g}" or ""
    return "The data do not identify the baseline's {name}" .. held .. "; use a simpler latency model."
  end,
  mostly_missing = "Left out {names}, missing in more than half of the rows.",
  filled = "Gaps in the candidates of {rows} of these patients took the training means.",
  cure_beyond = "For {rows} of these patients the time to cure lies beyond follow-up, and rests on the model's tail.",
  time_beyond = "Follow-up ended by {last}, so predictions at {time} rest on the model's tail alone.",
  stray_code = "'{name}' is {value} in {count} of its rows and otherwise from {low} to {high}. If that is a code for "
    .. "unknown, make it missing.",
  stray_codes = "Some values of {names} look like a code for unknown, such as {value}. If so, make them missing.",
  repeated_rows = "{count} rows repeat another's outcome and every candidate. If they are the same patients, keep one "
    .. "row each: copies count as independent, so noise looks like signal.",
  second_plateau = "The Gompertz hazard dies away, so some of the susceptible never fail either, and the cure fraction "
    .. "understates long-term survival. Predict survival instead, or use another latency.",
  few_competing = "Too few competing events ({count}) for a model of them: they count as censoring, and there is no "
    .. "predicted incidence.",
  few_clusters = "Robust standard errors from only {count} clusters tend to be too small.",
  not_converged = "The fit did not converge, so its estimates are unreliable.",
  overfitted = "{criterion} chose more candidates than half the events. With so many it rewards overfitting: use "
    .. 'cross-validation, or `criterion = "ebic"`.',
  last_step = "Tuning chose the last step, so a longer path may fit better: raise max_steps.",
  bootstrap_abandoned = FAILED .. ", so the standard errors come from the likelihood instead.",
  bootstrap_redrawn = FAILED .. " and were drawn again, so the standard errors may be too small.",
  unfitted = "Could not fit {names}. Of the first: {reason}",
  passed_over = "Some models with {terms} had no maximum and were passed over.",
  irregular_test = "A model has terms that are not identified, so the p-value is only a guide.",
}
