-- The do-files of examples/downloads must give the model that a clean table of the same patients gives.
local plateau = require "plateau"
local program = require "support.program"
local support = require "support"

local it_shared = support.needs_shared(it, pending)

local EXAMPLES = program.root .. "/examples/downloads/"

describe("a do-file", function()
  local folder = support.folder()

  local function run(name)
    local output, status = program.run(support.quote(EXAMPLES .. name), folder)
    assert.equal(0, status, output)
  end

  local function check(name, outcome, terms)
    run(name .. ".do")
    local clean = plateau.read(("%s/%s_truth.csv"):format(folder, name)):stset(outcome)
    local expected = plateau.fit(clean, { incidence = terms, latency = terms }):estimates()
    local found = plateau.read(("%s/%s_model.csv"):format(folder, name))
    support.near(expected:column "coefficient", found:column "coefficient", 1e-8)
    support.near(expected:column "se", found:column "se", 1e-8)
  end

  setup(function()
    run "make_up.lua"
  end)

  it("takes a TCGA cohort to its model and its one true gene", function()
    check("tcga", { time = "days", event = "died", scale = 365.25 }, "age late")
    local genes = plateau.read(folder .. "/tcga_genes.csv")
    assert.same({ 60, { "GENE1" } }, { genes:nrow(), genes:keep_if("fdr_any < 0.05"):column "name" })
  end)

  it("takes a SEER listing to its model", function()
    check("seer", { time = "months", event = "died" }, "age i.stage")
  end)

  it("takes a REDCap export to its model", function()
    check("redcap", { time = "days", event = "relapse", scale = 365.25 }, "i.arm age")
  end)
end)

describe("the sample files", function()
  local function after(...)
    local folder = support.folder()
    local inputs = support.run(("cd %s && pwd"):format(support.quote(support.shared "inputs"))):match "[^\n]+"
    local lines = table.concat({ ... }, "\n"):gsub("@([%w_.]+)", '"' .. inputs .. '/%1"')
    return program.lines(lines .. "\nsave last\n", folder), plateau.read(folder .. "/last.dta")
  end

  it_shared("give each of TCGA's patients the tumour", function()
    local _, d =
      after("use @barcode_clinical.tsv", "merge bcr_patient_barcode using @barcode_genes.tsv, transpose other_on(id)")
    local samples = plateau.read(support.shared "inputs/barcode_genes.tsv", { transpose = true })
    assert.same(samples:keep_if('substr(id, 14, 2) == "01"'):column "G1", d:column "G1")
    assert.equal(40, d:nrow())
  end)

  it_shared("give one row for each of REDCap's patients", function()
    local _, d = after(
      "use @redcap_long.csv",
      "collapse (min) first = visit_date (max) last = visit_date relapse, by(record_id)",
      "generate days = last - first"
    )
    assert.same({ { 662, 370 }, { 1, 0 } }, { d:column "days", d:column "relapse" })
  end)

  it_shared("keep Stata's codes apart, and its times as they are", function()
    assert.matches("chi2%(3%)", (after("use @duplabels.dta", "stset t, failure(e)", "curefit, incidence(i.g)")))
    assert.same({ 10, 20, 30 }, select(2, after("use @m1.dta", "merge 1:1 k using @m2.dta")):column "y")
    local _, d = after("use @round.dta", "generate hours = (leave - admit) / 3600000")
    support.near({ 60, 6 }, d:column "hours", 1e-9)
  end)
end)
