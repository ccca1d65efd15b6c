-- A text table with one gene a row.

local body = require "plateau.io.formats.body"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local header = require "plateau.io.formats.header"
local identifiers = require "plateau.io.identifiers"
local list = require "plateau.base.list"
local spellings = require "plateau.io.spellings"
local text = require "plateau.base.text"

local transposed = {}

local is_value = spellings.is_value

---Where a gene without a symbol finds another name.
local ENTREZ = list.words "entrezgeneid entrezgene entrezid entrez geneid ncbigeneid"
local OTHER_NAMES = list.positions(ENTREZ)

---Numeric columns that describe genes in the files of cBioPortal, featureCounts and their like.
-- stylua: ignore
local GENE_ANNOTATIONS = list.positions(list.concat(ENTREZ, {
  "locusid", "chr", "chrom", "chromosome", "start", "end", "strand", "length", "genelength", "gweight", "description",
  "hugosymbol", "genename", "genetype", "cytoband", "effectivelength",
}))

---A column's name without its case, and without the spaces, points or underscores between its words.
---@param name string
---@return string
local function bare(name)
  return (name:lower():gsub("[%s._-]", ""))
end

---The first column that is not blank, unless it holds measurements: fractions, or counts whose names stand last.
---@param cells string[]
---@param rows plateau.Record[]
---@return integer?
local function find_names(cells, rows)
  local named = 1
  while named < #cells and cells[named] == "" and rows[1] and rows[1].cells[named] == "" do
    named = named + 1
  end
  local measured = list.filter(rows, function(row)
    return spellings.mark_of(row.cells[named] or "")
  end)
  local counted = list.filter(rows, function(row)
    local last = row.cells[#cells] or ""
    return is_value(row.cells[named] or "")
      and is_value(row.cells[named + 1] or "")
      and last:find "^%a"
      and not spellings.is_empty(last)
  end)
  local is_counts = 2 * #counted > #rows and not OTHER_NAMES[bare(cells[named])]
  return 2 * #measured <= #rows and not is_counts and named or nil
end

---The columns that hold no sample: blank ones, and those that describe the genes.
---@param cells string[]
---@param rows plateau.Record[]
---@param named integer the column of names
---@return integer[]
local function find_annotations(cells, rows, named)
  local function is_words(j)
    local words = 0
    for _, row in ipairs(rows) do
      local cell = row.cells[j]
      if not cell or cell:find "^[-+.%d]" and (spellings.number(cell, ".") or spellings.number(cell, ",")) then
        return false
      end
      words = words + (spellings.is_empty(cell) and 0 or 1)
    end
    return words > 0
  end
  local wordy = list.filter(list.range(#cells), is_words)
  local is_wordy = 2 * #wordy <= math.min(#cells, rows[1] and #rows[1].cells or 0) + 1 and list.positions(wordy) or {}
  return list.filter(list.range(#cells), function(j)
    return j ~= named and (cells[j] == "" or is_wordy[j] or GENE_ANNOTATIONS[bare(cells[j])])
  end)
end

---@param columns plateau.Column[]
---@param row integer
---@return boolean
local function is_blank_row(columns, row)
  for _, source in ipairs(columns) do
    if source.values[row] == source.values[row] then
      return false
    end
  end
  return true
end

---@param read plateau.Body
---@param named integer
---@param other? integer the column that names the genes which the first does not
---@param heading? string of that column
---@param notes string[]
---@return string[]
local function gene_names(read, named, other, heading, notes)
  local others, replaced = read.texts[other], 0
  local names = list.map(read.texts[named], function(name, i)
    if others and spellings.is_empty(name) and not spellings.is_empty(others[i]) and others[i] ~= "0" then
      name, replaced = others[i], replaced + 1
    end
    return header.tidy(name)
  end)
  if replaced > 0 then
    notes[#notes + 1] = ("Named from the column '%s', for lack of a name: %s."):format(
      heading,
      text.count(replaced, "row")
    )
  end
  return names
end

---@param source plateau.Source
---@param plan plateau.Layout
---@param cells string[] the header
---@param sample plateau.Record[]
---@param settings table the options of `read`; and `describing`, the columns that are no samples, where the format says
---@param context plateau.Typing
---@return string[] names
---@return plateau.Column[] columns
---@return plateau.Body
function transposed.read(source, plan, cells, sample, settings, context)
  local first = settings.describing and 1 or find_names(cells, sample)
  local named = body.positions(cells, settings.names and { settings.names }, source.path)[1] or first
  if not named then
    errors.raise("%s: the first column holds values, not the names of genes; give option 'names'", source.path)
  end
  local ignored = list.positions(settings.describing or find_annotations(cells, sample, named))
  local other = named ~= first and first or nil
  for j, cell in ipairs(cells) do
    other = other or ignored[j] and j ~= named and OTHER_NAMES[bare(cell)] and j or nil
  end
  ignored[other or named] = 1
  ignored[named] = nil
  local left_out = {}
  local ids = list.filter(cells, function(name, j)
    left_out[#left_out + 1] = ignored[j] and (name ~= "" and name or "column " .. j) or nil
    return j ~= named and not ignored[j]
  end)
  if #left_out > 0 then
    table.insert(context.notes, ("Left out as not being samples: %s."):format(text.some(left_out)))
  end
  plan.transposed, plan.text = true, { named, other }
  plan.ignored = list.filter(list.keys(ignored), function(j)
    return j ~= other and j <= #cells
  end)
  local read = core.read_delimited(source, plan)
  local genes = gene_names(read, named, other, cells[other], context.notes)
  body.refuse_summary(source.path, read, genes[#genes], settings)
  local empty = list.filter(ids, function(_, row)
    return read.columns[1] and is_blank_row(read.columns, row)
  end)
  if empty[1] then
    table.insert(context.notes, ("These samples have no values: %s."):format(text.some(empty)))
  end
  function context.place(variable, row)
    return variable == 1 and "the header" or ("line %d, sample %s"):format(body.line(read, variable - 1), ids[row])
  end
  local variables = list.concat({ "id" }, genes)
  context.as_typed = list.positions(body.positions(variables, settings.text, source.path))
  context.as_typed[1] = context.as_typed[1] or identifiers.are_codes(ids) and 1 or nil
  return variables, list.concat({ column.texts(ids) }, read.columns), read
end

return transposed
