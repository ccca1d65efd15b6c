local barcodes = require "plateau.data.barcodes"
local plateau = require "plateau"
local probemap = require "plateau.data.recipe.probemap"
local support = require "tests.support"
local tables = require "tests.support.tables"

local it_shared = support.needs_shared(it, pending)
local same = tables.same
local GENES_IN_ROWS = { transpose = true }

-- Bars stand for tabs.
local function read(content, given)
  return tables.read(content:gsub("|", "\t"), given)
end

local function refuses(content, ...)
  tables.refuses(content:gsub("|", "\t"), ...)
end

local function input(name, given)
  return plateau.read(support.shared("inputs/" .. name), given)
end

describe("a header", function()
  local ROWS = "1,40,7.1,3\n2,41,8.6,8\n"

  it("may have groups above its names", function()
    for header, expected in pairs {
      ["Patient,Diagnosis,,Follow-up\n,Age,WBC,Months\n"] = { "Patient", "Age", "WBC", "Months" },
      ["Patient,Diagnosis,Diagnosis,Months\n,Age,WBC,\n"] = { "Patient", "Age", "WBC", "Months" },
      ["Patient,Age,Labs,\n,,WBC,Hb\n"] = { "Patient", "Age", "WBC", "Hb" },
      [",Baseline,,Month 3\nPatient,Age,WBC,WBC\n"] = { "Patient", "Age", "Baseline_WBC", "Month 3_WBC" },
      [",Baseline,,Outcome\nPatient,Age,WBC,Months\n"] = { "Patient", "Age", "WBC", "Months" },
      ["Table 1,,,\n,Age,WBC,Months\n"] = { "id", "Age", "WBC", "Months" },
    } do
      local d = read(header .. ROWS)
      assert.same({ expected, { 7.1, 8.6 } }, { d:names(), d:column(expected[3]) }, header)
    end
  end)

  it("does not take in a patient whose values are words", function()
    assert.equal(3, read("id,x,x,y\nP0,n.d.,n.d.,n.d.\n" .. ROWS):nrow())
    assert.equal(3, read("id,x,,y\nP0,NA,late,NA\n" .. ROWS):nrow())
  end)

  it("may have TCGA's descriptions below it", function()
    local expected = { { "barcode", "text", "A", "B" }, { "days", "number", 7, "." } }
    local rows = "CDE_ID:2003301|CDE_ID:\nA|7\nB|[Not Available]\n"
    same(expected, read("barcode|days\nbarcode|days_to_death\n" .. rows))
    same(expected, read("barcode|days\nbarcode|days_to_death\n" .. rows, { skip = 2 }))
    same(expected, read("barcode|days\n" .. rows))
    local firehose = "Hybridization REF|A|B\ngene_id|normalized_count|normalized_count\nTP53|1.5|2\n"
    assert.same({ "id", "TP53" }, read(firehose, GENES_IN_ROWS):names())
  end)
end)

describe("numbers that may be codes", function()
  it("stay text where they would be a key", function()
    assert.same({ "1.10", "1.1", "" }, read("specimen,x\n1.10,1\n1.1,2\nNA,3\n"):column "specimen")
    assert.same({ "1.10", "1.20", "1.10" }, read("x,SiteCode\n1,1.10\n2,1.20\n3,1.10\n"):column "SiteCode")
    assert.same({ "1.10", "1.1" }, read("gene,1.10,1.1\nTP53,1,2\n", { transpose = true, header = 1 }):column "id")
  end)

  it("stay numbers where they are amounts, but cannot then be a key", function()
    local d = read "dose,id,wbc,ID1\n1.50,1.0,5.0,2.10\n1.5,2.0,5,2.25\n1.5,3.0,7.2,3.00\n"
    same({
      { "dose", "number", 1.5, 1.5, 1.5 },
      { "id", "number", 1, 2, 3 },
      { "wbc", "number", 5, 5, 7.2 },
      { "ID1", "number", 2.1, 2.25, 3 },
    }, d)
    assert.same(
      { true, true },
      { d.columns.dose.uneven, d.columns.wbc.uneven, d.columns.id.uneven, d.columns.ID1.uneven }
    )
  end)
end)

describe("a SEER listing", function()
  it("has months as numbers, however they are padded or unknown", function()
    for _, unknown in ipairs { "Unknown", "9999", "Blank(s)" } do
      same(
        { { "Patient ID", "text", "007", "008", "009" }, { "Survival months", "number", 0, 112, "." } },
        read("Patient ID,Survival months\n007,0000\n008,0112\n009," .. unknown .. "\n")
      )
    end
  end)
end)

describe("read counts", function()
  local TOTALS = "__no_feature|90\n__ambiguous|80\n"

  it("lose the rows that are no genes, and need no header", function()
    for _, gene in ipairs { "ENSG00000000003.4", "A1BG" } do
      local file = gene .. "|5\nTP53|7\n" .. TOTALS
      same({ { "gene", "text", gene, "TP53" }, { "count", "number", 5, 7 } }, read(file))
      same({ { "id", "text", "table" }, { gene, "number", 5 }, { "TP53", "number", 7 } }, read(file, GENES_IN_ROWS))
    end
    assert.same({ 101 }, read("gene_id|101\nTP53|7\n" .. TOTALS, GENES_IN_ROWS):column "id")
    assert.equal(2, read("call|n\nambiguous|1\nclear|2\n"):nrow())
  end)

  it("name no gene by a sample's count", function()
    local file = "S1|S2|gene\n5|6|TP53\n7|8|MYC\n"
    refuses(file, GENES_IN_ROWS, "give option 'names'")
    assert.same({ "S1", "S2" }, read(file, { transpose = true, names = "gene" }):column "id")
  end)

  it("come from STAR, alone or through the GDC", function()
    local d = read "N_unmapped|9|9|9\nN_multimapping|8|8|8\nN_noFeature|7|7|7\nN_ambiguous|6|6|6\ng1|3|1|2\n"
    assert.same({ "gene", "unstranded", "stranded_first", "stranded_second" }, d:names())
    assert.same({ 3 }, d:column "unstranded")
    local gdc = "# gene-model: GENCODE v36\ngene_id|gene_name|gene_type|unstranded|tpm_unstranded\nN_unmapped|||9|\n"
      .. "N_multimapping|||8|\nN_noFeature|||7|\nN_ambiguous|||6|\nENSG01.1|TP53|protein_coding|10|2.5\n"
    assert.same({ "TP53" }, read(gdc):column "gene_name")
    same(
      { { "id", "text", "unstranded", "tpm_unstranded" }, { "TP53", "number", 10, 2.5 } },
      read(gdc, { transpose = true, names = "gene_name" })
    )
  end)

  it("map to genes whichever side has Ensembl's versions", function()
    local map = { ENSG01 = { "A" }, ["ENSG02.7"] = { "B" }, ["ENSG03.1"] = { "C" }, ["1.1"] = { "D" } }
    assert.same(
      { A = { "ENSG01.2" }, B = { "ENSG02" }, C = { "ENSG03.4" } },
      probemap.by_gene(map, { "ENSG01.2", "ENSG02", "ENSG03.4", "1.2" })
    )
  end)

  it_shared("give the log-CPM of their genes alone", function()
    local d = input("htseq.tsv", GENES_IN_ROWS)
    support.near(16.828, d:filter("ENSG*", { log_cpm = true }):column("ENSG00000000001.2")[1], 5e-4)
    assert.equal(1 + 8, #d:filter("ENSG*", { collapse = input "ensembl_map.csv" }):keep("id GENE*"):names())
  end)
end)

describe("a GCT file", function()
  local FILE = "#1.3\n2|2|2|2\nid|symbol|entrez|S1|S2\ntissue|na|na|marrow|na\nage|na|na|54|-666\n"
    .. "201_at|A|701|7.5|5.75\n202_at|B|702|6|7.25\n"
  local EXPECTED = {
    { "id", "text", "S1", "S2" },
    { "tissue", "text", "marrow", "" },
    { "age", "number", 54, "." },
    { "201_at", "number", 7.5, 5.75 },
    { "202_at", "number", 6, 7.25 },
  }

  it("gives one row a sample, with what describes the samples", function()
    same(EXPECTED, read(FILE))
    same(EXPECTED, read(FILE, GENES_IN_ROWS))
    assert.same({ "id", "tissue", "age", "A", "B" }, read(FILE, { names = "symbol" }):names())
    same({ EXPECTED[1], { "g", "number", 1, 2 } }, read "#1.2||\r\n1|2||\r\nName|Description|S1|S2\r\ng|17|1|2\r\n")
  end)

  it("is refused when it has lost lines", function()
    refuses(FILE:gsub("202_at.*", ""), nil, "promises 2 genes", "cut short")
    refuses("#1.3\n2|2\nid|S1|S2\n", nil, "line 2")
  end)
end)

describe("a table from cBioPortal", function()
  it("names a gene without a symbol by its Entrez number", function()
    local file = "Hugo_Symbol|Entrez_Gene_Id|S1|S2\n|100130426|1.5|2\nTP53|7157|3|4\nNA|10431|5|6\n"
    assert.same({ "id", "100130426", "TP53", "10431" }, read(file, GENES_IN_ROWS):names())
  end)

  it("has no sample in its Entrez numbers, however their column is spelled", function()
    for _, name in ipairs { "Entrez Gene Id", "Entrez.Gene.Id", "ENTREZID" } do
      assert.same({ "S1" }, read("Symbol|" .. name .. "|S1\nTP53|7157|3\n", GENES_IN_ROWS):column "id")
    end
  end)
end)

describe("barcodes", function()
  local patients = plateau.frame({ "id" }, { { "TCGA-AA-0001", "tcga-aa-0002", "TCGA-AA-0003", "TARGET-20-PABCDE" } })
  local samples = plateau.frame({ "id", "x" }, {
    {
      "TCGA-AA-0001-11A",
      "TCGA-AA-0001-01B",
      "TCGA-AA-0001-01A",
      "TCGA.AA.0002.06A",
      "TCGA-AA-0003-10A",
      "TARGET-20-PABCDE-04A",
      "TARGET-20-PABCDE-09A",
    },
    { 1, 2, 3, 4, 5, 6, 7 },
  })

  it("give each patient the first tumour, on either side", function()
    local expected =
      { { "id", "text", "TCGA-AA-0001", "tcga-aa-0002", "TARGET-20-PABCDE" }, { "x", "number", 3, 4, 7 } }
    local _, matched, notes = barcodes.align(patients, samples, "id")
    same(expected, matched)
    assert.matches("2 samples of normal tissue or controls, and 2 further", notes[1], 1, true)
    same(expected, (barcodes.align(samples, patients, "id")))
  end)

  it("of samples meet at the shorter length, normal tissue too", function()
    local short = plateau.frame({ "id" }, { { "TCGA-AA-0001-11" } })
    assert.equal("TCGA-AA-0001-11", select(2, barcodes.align(short, samples, "id")):column("id")[1])
  end)

  it("that were cut still leave out normal tissue, unless repeats are wanted", function()
    local cut = samples:take({ 1, 3 }):rename({ id = "sample" }):generate("id", "substr(sample, 1, 12)")
    assert.same({ 3 }, select(2, barcodes.align(patients, cut, "id")):column "x")
    assert.same({ 1, 3 }, select(2, barcodes.align(patients, cut, "id", true)):column "x")
  end)
end)

describe("the sample downloads", function()
  it_shared("read as their makers meant", function()
    assert.same({ "Patient", "Age", "WBC", "Months", "Status" }, input("two_row_header.csv"):names())
    assert.same({ "id", "tissue", "age", "201_at", "202_at", "203_at", "204_at" }, input("annotated.gct"):names())
    assert.same({ "relapse", "relapse", "remission" }, input("dataset.soft"):column "disease state")
    assert.same({ 8, "number" }, { input("biotab.txt"):nrow(), input("biotab.txt").columns.death_days_to.type })
    assert.equal("10357", input("blank_symbols.txt", GENES_IN_ROWS):names()[4])
    assert.equal(90, input("seer.csv"):column("Survival months")[10])
    tables.has_note(input "redcap_long.csv", "by(record_id)")
    tables.has_note(input("barcode_genes.tsv", GENES_IN_ROWS), "10 samples are normal tissue")
  end)
end)
