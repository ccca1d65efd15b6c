-- What a study found, in a few sentences, for the top of its report and for the terminal.

local estimates = require "plateau.report.estimates"
local evaluation = require "plateau.report.evaluation"
local evidence = require "plateau.report.cure_evidence"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local PARTS = require("plateau.model.spec").PARTS

local findings = {}

findings.LISTS = {
  incidence = "the chance of cure (incidence)",
  latency = "the time to the event (latency)",
  any = "any effect",
}

---The lists of a selection that mean something in this analysis.
---@param analysis plateau.Analysis
---@return string[]
function findings.lists(analysis)
  return analysis.cure and { "any", "incidence", "latency" } or { "latency" }
end

---In a simulated cohort, the set of genes that belong on a list.
---@param analysis plateau.Analysis
---@param name string
---@return table<string, integer>?
function findings.signals(analysis, name)
  local truth = analysis.settings.truth
  return truth
    and list.positions(name == "any" and list.concat(truth.incidence or {}, truth.latency or {}) or truth[name] or {})
end

---@param genes string[]
---@param signals table<string, any>
---@return integer
function findings.count_among(genes, signals)
  return #list.filter(genes, function(gene)
    return signals[gene]
  end)
end

---@param analysis plateau.Analysis
---@return string headline
---@return string reason
function findings.verdict(analysis)
  local headline, reason = evidence.verdict(analysis.curetest)
  local consequence = not analysis.cure and " The models below have no cure fraction."
    or not analysis.curetest.supported and " Do not rely on the cure fractions and incidence effects below."
  return headline, reason .. (consequence or "")
end

---@param analysis plateau.Analysis
---@return string
local function cohort(analysis)
  local test, km = analysis.curetest, analysis.km
  local sentence = ("%s with %s."):format(text.count(test.n, "patient"), text.count(test.events, "event"))
  if not km.by then
    local group = km.groups[1]
    local follow_up = group.follow_up and ("; median follow-up is %s"):format(text.number(group.follow_up, 3)) or ""
    local median = group.curve.median and text.number(group.curve.median, 3) or "not reached"
    return ("%s Median survival is %s%s (on the scale of %s)."):format(sentence, median, follow_up, km.time_name)
  end
  return km.logrank and ("%s Log-rank test by %s: %s."):format(sentence, km.by, estimates.p(km.logrank.p)) or sentence
end

---@param analysis plateau.Analysis
---@return string?
local function cure_fraction(analysis)
  local test, model = analysis.curetest, analysis.clinical
  if not (test.supported and test.cure_fraction) then
    return nil
  end
  local has_terms = model.cure and (model.terms.incidence[1] or model.terms.latency[1])
  local sentence =
    "%s by the Weibull model without covariates, with its 95%% interval. The Kaplan-Meier curve ends at %s.%s"
  return sentence:format(
    evidence.fraction(test.cure_fraction),
    evidence.fraction(test.plateau),
    has_terms and (" The clinical model's mean is %.3f."):format(model.cure_fraction) or ""
  )
end

---@param analysis plateau.Analysis
---@return string?
local function clinical(analysis)
  local clauses = {}
  for _, part in ipairs(PARTS) do
    local names = list.unique(list.pluck(analysis.clinical.terms[part], "variable"))
    clauses[#clauses + 1] = names[1] and ("%s for %s"):format(text.some(names, 12), findings.LISTS[part])
  end
  local kept = table.concat(clauses, "; ")
  if not analysis.stepwise then
    return clauses[1] and ("Locked in: %s."):format(kept)
  end
  local offered = text.count(#analysis.stepwise.condition_on, "variable")
  return ("After screening of %s, the model has %s."):format(offered, clauses[1] and kept or "none")
end

---@param analysis plateau.Analysis
---@return string?
local function genes(analysis)
  local found, sentences, any_selected = analysis.selection, {}, false
  if not found then
    return nil
  end
  for k, name in ipairs(findings.lists(analysis)) do
    local selected, signals = found[name], findings.signals(analysis, name)
    local truth = signals
      and selected[1]
      and (" (%d true, of %s)"):format(
        findings.count_among(selected, signals),
        text.count(#list.keys(signals), "signal")
      )
    local names = selected[1]
      and (name ~= "any" or not (found.incidence[1] or found.latency[1]))
      and text.some(selected, 12)
    local count = selected[1] and #selected or "none"
    sentences[k] = ("For %s, %s%s%s."):format(findings.LISTS[name], count, truth or "", names and ": " .. names or "")
    any_selected = any_selected or selected[1] ~= nil
  end
  local among = ("among %s at a false discovery rate of %g"):format(
    text.count(found.offered.any, "candidate"),
    found.fdr
  )
  return any_selected and ("Selected %s. %s"):format(among, table.concat(sentences, " "))
    or ("None is selected %s. That does not show that no gene matters."):format(among)
end

---@param analysis plateau.Analysis
---@return string?
local function held_out(analysis)
  local found = analysis.comparison
  local records = list.filter(found and evaluation.records(found.summary) or {}, function(record)
    return record.metric == "ipcw_auc"
  end)
  if not found or #records < 2 then
    return nil
  end
  local se = records[2].se and (" (standard error of the difference %.3f)"):format(records[2].se) or ""
  local sentence =
    "Over %s, the AUC for an event by time %s in held-out patients is %.3f with genes and %.3f without%s."
  return sentence:format(
    text.count(found.splits, "split"),
    text.number(found.horizon, 3),
    records[2].mean,
    records[1].mean,
    se
  )
end

---@param analysis plateau.Analysis
---@return string?
local function validation(analysis)
  local found = analysis.validation
  local auc = found and found.metrics.ipcw_auc
  return found
    and evaluation.heading(found)
      .. (
        auc
          and (" Its %sAUC for an event by time %s is %s; chance is 0.5."):format(
            found.in_sample and "cross-validated " or "",
            text.number(found.horizon, 3),
            estimates.interval(auc.value, auc.lower, auc.upper)
          )
        or ""
      )
end

---@param analysis plateau.Analysis
---@return { topic: string, text: string }[]
function findings.all(analysis)
  local all = {}
  for _, entry in ipairs {
    { "Cohort", cohort },
    { "Cure fraction", cure_fraction },
    { "Clinical variables", clinical },
    { "Genes", genes },
    { "Prediction", held_out },
    { "Validation", validation },
  } do
    local sentence = entry[2](analysis)
    all[#all + 1] = sentence and { topic = entry[1], text = sentence } or nil
  end
  return all
end

---Every step's warnings, once each, and the steps that were skipped.
---@param analysis plateau.Analysis
---@param to_share boolean whether the text is for others than the one who holds the data
---@return string[]
function findings.cautions(analysis, to_share)
  local all = {}
  for _, step in ipairs { "stepwise", "clinical", "selection", "model", "validation" } do
    list.append(all, analysis[step] and analysis[step].warnings or {})
  end
  for _, skipped in ipairs(analysis.skipped) do
    all[#all + 1] = ("%s was not done (%s)."):format(skipped.step, to_share and skipped.shared or skipped.reason)
  end
  return list.unique(all)
end

return findings
