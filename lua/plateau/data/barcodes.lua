-- Barcodes of TCGA and TARGET. TCGA-AB-1234 is a patient, and TCGA-AB-1234-01A-11R-A000-07 one of that patient's
-- samples: 01 is its kind of tissue and A its vial. A clinical table has the first, and a table of genes the second.

local column = require "plateau.data.column"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local barcodes = {}

---The kinds of tumour, those taken at diagnosis first: primary solid, primary blood, primary marrow, new primary; then
---metastases, relapses and the rest. Kinds from 10 to 29 are normal tissue and controls.
local TUMOURS = list.positions { 1, 3, 9, 5, 6, 7, 2, 4, 40, 41, 42, 8 }

---@class plateau.Barcode
---@field patient string
---@field whole string with dashes and in capitals; R writes points for the dashes
---@field kind? integer of a sample

---@param typed string
---@return plateau.Barcode?
local function parse(typed)
  local whole = #typed < 64 and typed:upper():gsub("[._]", "-") or ""
  local patient, rest = whole:match "^(TCGA%-%w%w%-%w%w%w%w)(.*)$"
  if not patient then
    patient, rest = whole:match "^(TARGET%-%d%d%-%w+)(.*)$"
  end
  local kind = patient and math.tointeger(tonumber(rest:match "^%-(%d%d)" or ""))
  return patient and (kind or rest == "") and { patient = patient, whole = whole, kind = kind } or nil
end

---Each row's barcode, or false. Gives nil at once unless one of the first levels is a barcode.
---@param source? plateau.Column
---@return (plateau.Barcode|false)[]?
---@return integer? shortest the length of the shortest sample's, if there are samples
local function parse_column(source)
  local levels = source and source.levels or {}
  if not source or #list.filter(list.first(levels, 5), parse) == 0 then
    return nil
  end
  local shortest = nil
  return list.map(source.values, function(code)
    local found = levels[code] and parse(levels[code]) or false
    shortest = found and found.kind and math.min(#found.whole, shortest or math.huge) or shortest
    return found
  end),
    shortest
end

---@param sample plateau.Barcode
---@param other plateau.Barcode
---@return boolean
local function is_better(sample, other)
  if sample.kind ~= other.kind then
    return TUMOURS[sample.kind] < TUMOURS[other.kind]
  end
  return sample.whole < other.whole -- vial A is frozen tissue, and later ones are often fixed
end

---The rows of each patient's first tumour sample, and those that are no sample.
---@param parsed (plateau.Barcode|false)[]
---@return integer[] rows
---@return string? note
local function tumour_rows(parsed)
  local best, normal = {}, 0
  for _, sample in ipairs(parsed) do
    if sample and TUMOURS[sample.kind] then
      best[sample.patient] = best[sample.patient]
          and not is_better(sample, best[sample.patient])
          and best[sample.patient]
        or sample
    elseif sample and sample.kind then
      normal = normal + 1
    end
  end
  local rows = list.filter(list.range(#parsed), function(row)
    local sample = parsed[row]
    return not (sample and sample.kind) or best[sample.patient] and best[sample.patient].whole == sample.whole
  end)
  local format = "Each patient was matched with one tumour sample, the primary one if there is one. Left out: %s of"
    .. " normal tissue or controls, and %s."
  local further = #parsed - #rows - normal
  return rows,
    #rows < #parsed and format:format(text.count(normal, "sample"), text.count(further, "further tumour sample")) or nil
end

---The frame with a key that is spelled as the partner's is, wherever the two have a barcode in common.
---@param d plateau.Frame
---@param name string
---@param parsed (plateau.Barcode|false)[]
---@param partner plateau.Column
---@param length? integer of the barcodes to compare; by default the patient's part
---@return plateau.Frame
local function respelled(d, name, parsed, partner, length)
  local function cut(barcode)
    return length and barcode.whole:sub(1, length) or barcode.patient
  end
  local spelling = {}
  for _, level in ipairs(partner.levels) do
    local barcode = parse(level)
    spelling[barcode and cut(barcode) or level] = level
  end
  local key = column.texts(list.map(parsed, function(barcode, row)
    return barcode and (spelling[cut(barcode)] or cut(barcode)) or column.get(d.columns[name], row)
  end))
  key.label = d.columns[name].label
  return d:with({ name }, { key })
end

---Where the key was cut from samples' barcodes that the data still have, those say which rows are tumours.
---@param d plateau.Frame
---@param key (plateau.Barcode|false)[]
---@return plateau.Frame
---@return string? note
local function by_other_variable(d, key)
  for _, name in ipairs(d.order) do
    local parsed, length = parse_column(d.columns[name])
    if parsed and length and parsed[1] and key[1] and parsed[1].patient == key[1].patient then
      local rows, note = tumour_rows(parsed)
      return note and d:take(rows) or d, note
    end
  end
  return d
end

---Readies two frames to merge on a key of barcodes. Samples meet patients through their tumour, and longer barcodes of
---samples meet shorter ones. Frames with any other key come back as they are.
---@param d plateau.Frame
---@param other plateau.Frame
---@param name string the key, in both
---@param repeats_wanted? boolean the user expects several rows a patient
---@return plateau.Frame d
---@return plateau.Frame other
---@return string[] notes
function barcodes.align(d, other, name, repeats_wanted)
  local ours, our_length = parse_column(d.columns[name])
  local theirs, their_length = parse_column(ours and other.columns[name])
  if not (ours and theirs) then
    return d, other, {}
  elseif (our_length or 0) > (their_length or 0) then
    local samples_second, samples_first, notes = barcodes.align(other, d, name, repeats_wanted)
    return samples_first, samples_second, notes
  end
  local note, second_note
  if their_length and not our_length then
    local rows
    rows, note = tumour_rows(theirs)
    other = respelled(other, name, theirs, d.columns[name]):take(rows)
    note = note or "Samples were matched with patients by the first part of their barcodes."
  elseif their_length ~= our_length then
    other = respelled(other, name, theirs, d.columns[name], our_length)
    note = ("Samples were matched by the first %d characters of their barcodes."):format(our_length)
  else
    other = respelled(other, name, theirs, d.columns[name], our_length and -1)
    if not our_length and not repeats_wanted then
      d, note = by_other_variable(d, ours)
      other, second_note = by_other_variable(other, theirs)
    end
  end
  return d, other, list.concat({ note }, { second_note })
end

---What a reader says of samples that are not all tumours.
---@param source? plateau.Column
---@return string?
function barcodes.note(source)
  local normal = list.filter(parse_column(source) or {}, function(barcode)
    return barcode and barcode.kind and not TUMOURS[barcode.kind]
  end)
  local format = "By their barcodes, %s normal tissue or controls. A merge with patients' barcodes takes only tumours."
  return normal[1] and format:format(text.count(#normal, "sample is", "samples are")) or nil
end

return barcodes
