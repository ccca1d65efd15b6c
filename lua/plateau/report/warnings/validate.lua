-- The words of the warnings of score and validate.

return {
  time_unit = "Times average {here:%.3g} here and {there:%.3g} in training ({name}). They must share a unit; "
    .. "stset has a scale for that, and converts for you if both cohorts declare their `unit`.",
  chances = "The model predicts an event for {predicted:%.0f}% of these patients, and {observed:%.0f}% had one by the "
    .. "horizon. It may still rank them, but its chances do not hold in this cohort.",
  in_sample = function(record)
    return (record.percent > 85 and "These" or "About {percent:%.0f}% of these")
      .. " seem to be the patients that the model was fitted to, so every figure flatters it."
  end,
  variables = "{words}",
  refit = "In the refit: {warning}",
}
