-- Writes made-up patients in the layouts of three real downloads, for the do-files here: plateau make_up.lua
-- Beside each it writes NAME_truth.csv, the same patients as a clean table.

math.randomseed(1)
local random = math.random

local function normal()
  return math.sqrt(-2 * math.log(1 - random())) * math.cos(2 * math.pi * random())
end

-- The time to an event, which for the cured never comes.
local function event_time(log_odds, mean_time)
  return random() < 1 / (1 + math.exp(-log_odds)) and -mean_time * math.log(1 - random()) or math.huge
end

local function write(path, separator, rows)
  local file <close> = assert(io.open(path, "w"))
  for _, row in ipairs(rows) do
    assert(file:write(table.concat(row, separator), "\n"))
  end
end

local function add(rows, ...)
  rows[#rows + 1] = { ... }
end

-- The GDC's clinical table has a row for each kind of treatment. The counts have a column for each sample.
local function tcga(patients, genes)
  local clinical, truth, counts, map = {}, {}, { { "Ensembl_ID" } }, { { "id", "gene" } }
  add(
    clinical,
    "case_submitter_id\tage_at_index\tvital_status\tdays_to_death\tdays_to_last_follow_up",
    "ajcc_pathologic_stage\ttreatment_type"
  )
  add(truth, "id,age,late,days,died")
  for g = 1, genes do
    add(counts, ("ENSG%011d.%d"):format(g, g % 7 + 1))
    add(map, ("ENSG%011d"):format(g), "GENE" .. g)
  end
  add(counts, "__no_feature")
  local function add_sample(barcode, driver)
    table.insert(counts[1], barcode)
    for g = 1, genes do
      table.insert(counts[g + 1], math.floor(2 ^ (9 + (g == 1 and driver or normal()))))
    end
    table.insert(counts[#counts], random(100000, 900000))
  end
  for i = 1, patients do
    local id, age, stage, driver = ("TCGA-Z%d-%04d"):format(i % 9, i), random(35, 85), random(4), normal()
    local death, last = event_time(stage - 2.5 + 1.5 * driver, 500), random(1500, 4000)
    local days, died = math.ceil(math.min(death, last)), death < last
    local typed_stage = i % 40 == 0 and "'--" or "Stage " .. ({ "IA", "IIB", "IIIA", "IV" })[stage]
    for _, treatment in ipairs { "Pharmaceutical Therapy, NOS", "Radiation Therapy, NOS" } do
      add(
        clinical,
        id,
        age,
        died and "Dead" or "Alive",
        died and days or "'--",
        died and "'--" or days,
        typed_stage,
        treatment
      )
    end
    if i % 10 == 0 then
      add_sample(id .. "-11A-01R-A000-07", 0) -- normal tissue
    end
    add_sample(id .. "-01A-11R-A000-07", driver)
    add(truth, id, age, i % 40 == 0 and "" or stage > 2 and 1 or 0, days, died and 1 or 0)
  end
  write("clinical.tsv", "\t", clinical)
  write("htseq_counts.tsv", "\t", counts)
  write("probemap.tsv", "\t", map)
  write("tcga_truth.csv", ",", truth)
end

local CAUSES = { "Alive or dead of other cause", "Dead (attributable to this cancer dx)", "Dead (missing/unknown COD)" }

local function seer(patients)
  local listing, truth = {}, {}
  add(
    listing,
    "Patient ID,Sex,Age recode with single ages and 90+,Combined Summary Stage (2004+),Survival months",
    "SEER cause-specific death classification"
  )
  add(truth, "age,stage,months,died")
  for i = 1, patients do
    local age, stage = random(30, 90), random(3)
    local death, last = event_time(1.3 * (stage - 2) + (age - 60) / 40, 20), random(60, 180)
    local months, cause = math.floor(math.min(death, last)), death < last and (i % 50 == 0 and 3 or 2) or 1
    local typed_stage = i % 30 == 0 and "Unknown/unstaged" or ({ "Localized", "Regional", "Distant" })[stage]
    local typed_months = i % 70 == 0 and "Unknown" or ("%04d"):format(months)
    add(
      listing,
      ("%08d"):format(i),
      i % 2 == 0 and "Female" or "Male",
      age == 90 and "90+ years" or age .. " years",
      typed_stage,
      typed_months,
      CAUSES[cause]
    )
    if cause < 3 and i % 30 ~= 0 and i % 70 ~= 0 then
      add(truth, age, stage, months, cause - 1)
    end
  end
  write("seer_listing.csv", ",", listing)
  write("seer_truth.csv", ",", truth)
end

-- A row for the baseline and for each yearly visit. A relapse is dated on the form of the visit that follows it.
local function redcap(patients)
  local export, truth = {}, {}
  add(export, "record_id,redcap_event_name,rand_date,arm,age,visit_date,relapse,relapse_date")
  add(truth, "arm,age,days,relapse")
  for i = 1, patients do
    local start, arm, age = 16500 + random(700), i % 2 + 1, random(20, 75)
    local function day(offset)
      return os.date("!%Y-%m-%d", 86400 * (start + offset))
    end
    local relapse, seen, relapsed = math.ceil(math.min(event_time(1.6 - arm, 300), 1e6)), 0, false
    add(export, i, "baseline_arm_1", day(0), arm, age, "", "", "")
    for year = 1, random(4, 7) do
      if not relapsed then
        seen = 365 * year + random(-20, 20)
        relapsed = relapse <= seen
        add(
          export,
          i,
          ("year_%d_arm_1"):format(year),
          "",
          "",
          "",
          day(seen),
          relapsed and 1 or 0,
          relapsed and day(relapse) or ""
        )
      end
    end
    add(truth, arm, age, relapsed and relapse or seen, relapsed and 1 or 0)
  end
  write("redcap_export.csv", ",", export)
  write("redcap_truth.csv", ",", truth)
end

tcga(240, 60)
seer(1500)
redcap(300)
