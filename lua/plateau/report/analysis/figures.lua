-- The pictures of a study, and their captions.

local graph = require "plateau.report.graph"
local list = require "plateau.base.list"

---@class plateau.StudyFigure
---@field subject any a result
---@field options table for `graph`
---@field caption string

local figures = {}

---Each one's name, the result that it draws, its kind and its caption.
local FIGURES = {
  { "kaplan_meier", "km", false, "Kaplan-Meier estimate, with its 95% interval and the numbers at risk." },
  {
    "clinical_fit",
    "clinical",
    "km",
    "The clinical model's survival, averaged over the patients, against Kaplan-Meier's.",
  },
  { "clinical_effects", "clinical", "forest", "Effects in the clinical model, with 95% intervals." },
  {
    "selection",
    "selection",
    false,
    "Each gene's knockoff statistic W. Genes at or above the threshold are selected.",
  },
  { "tuning", "model", "tuning", "Cross-validation of the prediction model along its path." },
  { "paths", "model", "path", "The prediction model's coefficients along its path, with the chosen step." },
  { "comparison", "comparison", "boxes", "Scores on the held-out patients of each split." },
  {
    "validation_groups",
    "validation",
    "groups",
    "The validation cohort's survival in the groups that were predicted.",
  },
  { "validation_roc", "validation", "roc", "ROC curve for an event by the horizon, weighted for censoring." },
  {
    "validation_calibration",
    "validation",
    "calibration",
    "Predicted against observed chance of an event by the horizon.",
  },
}

figures.NAMES = list.map(FIGURES, function(figure)
  return figure[1]
end)

---Those that this analysis has, by name.
---@param analysis plateau.Analysis
---@return table<string, plateau.StudyFigure>
function figures.of(analysis)
  local found = {}
  for _, figure in ipairs(FIGURES) do
    local name, field, kind, caption = figure[1], figure[2], figure[3], figure[4]
    local subject, data = analysis[field], kind == "km" and analysis.cohort.data or nil
    local kinds = graph.kinds(subject, { data = data })
    if kind and list.positions(kinds)[kind] or not kind and kinds[1] then
      found[name] = { subject = subject, options = { kind = kind or nil, data = data }, caption = caption }
    end
  end
  return found
end

return figures
