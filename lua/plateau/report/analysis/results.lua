-- The sections of a study's report that hold its results. Each takes the analysis and the page's way to number
-- tables and figures, and returns nothing if the study lacks that step.

local estimates = require "plateau.report.estimates"
local evaluation = require "plateau.report.evaluation"
local evidence = require "plateau.report.cure_evidence"
local findings = require "plateau.report.analysis.findings"
local html = require "plateau.report.html"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local selection = require "plateau.report.selection"
local text = require "plateau.base.text"

---@class plateau.Exhibits
---@field table fun(caption: string, header: string[], rows: table[], align?: string): plateau.Content
---@field figure fun(name: string): plateau.Content

local results = {}

local tag = html.tag

---A result as the terminal prints it, folded away.
---@param label string
---@param printable any
---@return plateau.Content
local function printout(label, printable)
  return tag("details", tag("summary", label), tag("pre", tostring(printable)))
end

---@param d plateau.Frame of texts
---@return string[] header
---@return string[][] rows
local function text_cells(d)
  local names = d:names()
  return names,
    list.map(evaluation.records(d), function(record)
      return list.map(names, function(name)
        return record[name]
      end)
    end)
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content
function results.patients(analysis, show)
  local km, characteristics = analysis.km, analysis.characteristics
  local rows = list.map(evaluation.records(km.table), function(at)
    return {
      at.group,
      text.number(at.time),
      text.number(at.at_risk),
      estimates.interval(at.survival, at.lower, at.upper),
    }
  end)
  return {
    show.figure "kaplan_meier",
    show.table(
      "Survival by " .. km.time_name,
      { km.by or "Group", "Time", "At risk", "Survival (95% interval)" },
      rows
    ),
    characteristics and show.table("The patients", text_cells(characteristics:frame())) or false,
  }
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content
function results.cure(analysis, show)
  local test = analysis.curetest
  local header, rows = evidence.tests(test)
  return {
    tag("p", table.concat({ evidence.verdict(test) }, " ")),
    show.table("Tests for cure", header, rows, "lll"),
    tag("p.note", evidence.key(test)),
    show.table("Models without covariates; a lower AIC is better", evidence.families(test)),
  }
end

---@param model plateau.Fit
---@param part plateau.Part
---@param show plateau.Exhibits
---@return plateau.Content
local function effects(model, part, show)
  local rows = {}
  for _, line in ipairs(inference.lines(model)) do
    if line.part == part and line.term ~= "_cons" then
      local ratio = estimates.ratio_cells(line)
      rows[#rows + 1] = line.status ~= "estimated"
          and { line.term, line.status == "base" and "reference" or line.status }
        or {
          line.term,
          line.unstable and "unstable" or ("%s (%s, %s)"):format(table.unpack(ratio)),
          text.number(line.coefficient),
          text.number(line.se),
          text.p_value(line.p),
        }
    end
  end
  local ratio = part == "incidence" and "Odds ratio (95% interval)" or "Hazard ratio (95% interval)"
  return rows[1] and show.table(estimates.part(model, part), { "Term", ratio, "Coefficient", "Std. error", "p" }, rows)
    or false
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content
function results.clinical(analysis, show)
  local model, steps = analysis.clinical, analysis.stepwise and analysis.stepwise.steps or {}
  local rows = list.map(steps, function(step, k)
    return { k, step.action, step.part, step.term, text.fixed(step.chi2, 2), step.df, text.p_value(step.p) }
  end)
  local sample = ("Weibull latency, on %s with %s. "):format(
    text.count(model.n, "patient"),
    text.count(model.events, "event")
  )
  return {
    tag("p", sample, estimates.fit_statistics(model)),
    model.cure and html.bullets(estimates.cure_fractions(model)),
    effects(model, "incidence", show),
    effects(model, "latency", show),
    steps[1]
        and tag("p.note", "These data chose the terms, so their p-values are too small and their intervals too narrow.")
      or false,
    show.figure "clinical_effects",
    steps[1]
        and show.table("Stepwise screening", { "Step", "Action", "Part", "Term", "LR chi2", "df", "p" }, rows, "llll")
      or false,
    show.figure "clinical_fit",
    printout("The whole model, with its baseline", model),
  }
end

local SIGNS = { incidence = "; + means fewer cures", latency = "; + means earlier events", any = "" }

---A list's genes or, if it is empty, why, and its nearest misses.
---@param analysis plateau.Analysis
---@param name string
---@param show plateau.Exhibits
---@return plateau.Content
local function gene_list(analysis, name, show)
  local found, signals = assert(analysis.selection), findings.signals(analysis, name)
  local header, rows, align = selection.rows(found, name)
  if signals then
    header[#header + 1] = "Truth"
    for k, row in ipairs(rows) do
      local genes = found.findings[name][k].genes
      table.insert(
        row --[[@as table]],
        findings.count_among(genes, signals) > 0 and "true signal" or tag("strong", "false")
      )
    end
  end
  local what = found[name][1] and "Selected" or "Not selected: the leading genes"
  return {
    not found[name][1]
      and tag("p", tag("strong", ("None for %s. "):format(findings.LISTS[name])), selection.why_empty(found, name)),
    rows[1] and show.table(("%s for %s%s"):format(what, findings.LISTS[name], SIGNS[name]), header, rows, align)
      or false,
  }
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content?
function results.genes(analysis, show)
  local found = analysis.selection
  if not found then
    return nil
  end
  local introduction = "Each gene competes with knockoffs: copies that have the same correlations but no effect. W is "
    .. "its lead over them. There are no p-values, because these data chose the genes. "
  return {
    tag("p", introduction, table.concat(selection.guarantee(found), " ")),
    tag("p.note", table.concat(list.concat(selection.method(found), selection.notes(found)), " ")),
    show.figure "selection",
    list.map(findings.lists(analysis), function(name)
      return gene_list(analysis, name, show)
    end),
    printout("Checks of the knockoffs", found.diagnostics),
  }
end

---@param found plateau.Comparison
---@param show plateau.Exhibits
---@return plateau.Content
local function comparison(found, show)
  local rows, row_of = {}, {}
  for _, record in ipairs(evaluation.records(found.summary)) do
    local row = row_of[record.metric] or { evaluation.TITLES[record.metric], "." }
    rows[#rows + 1], row_of[record.metric] = not row_of[record.metric] and row or nil, row
    row[record.model == found.reference and 2 or 3] = text.fixed(record.mean, 3)
    row[4] = record.difference and ("%+.3f (%s)"):format(record.difference, text.fixed(record.se, 3))
  end
  local caption = ("Means over %s, each testing on %s"):format(
    text.count(found.splits, "split"),
    text.count(found.test_size, "patient")
  )
  local note = "Filters, screening and tuning are repeated inside each training part. The imputation AUC takes unknown "
    .. "labels from the predictions, so it rewards confidence. "
  return {
    show.table(caption, { "Metric", found.reference, found.models[2].name, "Difference (std. error)" }, rows),
    tag("p.note", note, evaluation.scale(found), " ", table.concat(found.notes, " ")),
    show.figure "comparison",
  }
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content?
function results.prediction(analysis, show)
  local model = analysis.model
  if not model.tuning then
    return nil
  end
  local function chosen(part)
    return #list.filter(model.terms[part], function(term)
      return not term.forced
    end)
  end
  local size = text.count(chosen "latency", "gene") .. " for latency"
  size = model.cure and ("%s and %d for incidence"):format(size, chosen "incidence") or size
  local introduction =
    "The saved model has %s. It is tuned to predict, so many of its genes may be false: do not report them as findings."
  return {
    tag("p", introduction:format(size)),
    analysis.comparison and comparison(analysis.comparison, show) or false,
    show.figure "tuning",
    show.figure "paths",
    printout("The model's largest coefficients", model),
  }
end

---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content?
function results.validation(analysis, show)
  local found = analysis.validation
  if not found then
    return nil
  end
  local header, rows = evaluation.groups(found)
  return {
    tag("p", evaluation.heading(found), " ", found.mapping and evaluation.matches(found.mapping)),
    show.table("Scores in the validation cohort", evaluation.metrics(found)),
    tag("p.note", evaluation.key(found), " ", table.concat(found.notes, " ")),
    show.figure "validation_groups",
    rows[1] and show.table("Predicted groups", header, rows) or false,
    show.figure "validation_roc",
    show.figure "validation_calibration",
  }
end

return results
