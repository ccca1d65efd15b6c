-- The pictures of a study, and their captions.

local captions = require "plateau.data.captions"
local curves = require "plateau.report.analysis.curves"
local graph = require "plateau.report.graph"
local list = require "plateau.base.list"

---@class plateau.StudyFigure
---@field svg string
---@field pdf fun(): string
---@field caption string

local figures = {}

---Each one's name, the result that it draws, its kind and its caption.
local FIGURES = {
  { "kaplan_meier", "km", false, "The {curve}, with the numbers at risk." },
  { "clinical_fit", "clinical", "km", "Survival by the model without genes, against the {curve}." },
  { "clinical_effects", "clinical", "forest", "Effects in the clinical model, with 95% intervals." },
  { "volcano", "discovery", "volcano", "Each gene's effect against the strength of its evidence." },
  {
    "parts",
    "discovery",
    "parts",
    "Each gene's evidence for an effect on cure, against that for the time to the event.",
  },
  { "heatmap", "discovery", "heatmap", "The leading genes, averaged over bands of similar patients." },
  {
    "modules",
    "discovery",
    "modules",
    "Survival by the scores of the leading modules. These data chose them, which widens the gaps.",
  },
  { "pathways", "discovery", "pathways", "The leading pathways." },
  { "qq", "discovery", "qq", "The genes' p-values against those that chance alone would give." },
  {
    "confounding",
    "discovery",
    "confounding",
    "All p-values, and how the genes' main components go with outcome and follow-up.",
  },
  { "selection", "selection", "any", "Each gene's lead W over its knockoffs." },
  { "tuning", "model", "tuning", "Cross-validation of the prediction model." },
  { "paths", "model", "path", "The prediction model's coefficients along its path, with the chosen step." },
  { "comparison", "comparison", "boxes", "Scores on the held-out patients of each split." },
  { "held_out_calibration", "comparison", "calibration", "Predicted against observed chance of an event, held out." },
  { "held_out_decision", "comparison", "decision", "Decision curves in the held-out patients." },
  { "validation_decision", "validation", "decision", "Decision curves in the validation cohort." },
  {
    "validation_groups",
    "validation",
    "groups",
    "The validation cohort's survival, in groups formed by the predictions alone.",
  },
  { "validation_roc", "validation", "roc", "ROC curve for an event by the horizon, weighted for censoring." },
  {
    "validation_calibration",
    "validation",
    "calibration",
    "Predicted against observed chance of an event by the horizon.",
  },
}

local OF_TIME = list.positions { "kaplan_meier", "clinical_fit", "modules", "validation_groups" }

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
    local subject, data = analysis[field], kind == "km" and analysis.km and analysis.cohort.data or nil
    local kinds = graph.kinds(subject, { data = data })
    if kind and list.positions(kinds)[kind] or not kind and kinds[1] then
      local given = { kind = kind or nil, data = data, xtitle = OF_TIME[name] and captions.time(analysis.cohort.data) }
      local svg, pdf = graph.for_page(subject, given)
      found[name] = { svg = svg, pdf = pdf, caption = caption:gsub("{curve}", curves.name(analysis)) }
    end
  end
  return found
end

return figures
