-- The words of the warnings of analyze; see base/warnings.lua.

local STEPS = {
  km = "Curves",
  curetest = "Cure",
  stepwise = "Screening",
  clinical = "Model without genes",
  discovery = "Genes",
  selection = "Genes given the others",
  model = "Prediction model",
  comparison = "Held-out patients",
  replication = "Replication",
  validation = "Validation",
}

return {
  in_step = function(record)
    return STEPS[record.step] .. ": {said}"
  end,
  skipped = "{step} was not done ({reason}).",
}
