-- The tables of a scan, of modules and of gene sets, as cells of text for the terminal or a page.

local core = require "plateau.core"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.Cells
---@field header string[]
---@field rows string[][]
---@field align string

local tables = {}

tables.TITLES = { any = "Any effect", incidence = "Incidence", latency = "Latency" }
tables.LISTS = { "any", "incidence", "latency" }

local RATIOS = {
  any = { "hr", "Hazard ratio" },
  incidence = { "or_incidence", "Odds ratio" },
  latency = { "hr_latency", "Hazard ratio" },
}
local RUNNERS_UP = 3

---@param source plateau.Frame
---@param name string
---@return fun(row: integer): string
local function p_cell(source, name)
  return function(row)
    return text.p_value(source.columns[name].values[row], true)
  end
end

---@param source plateau.Frame
---@param name string
---@return fun(row: integer): string
local function plain_cell(source, name)
  local values = source:column(name)
  return function(row)
    local value = values[row]
    return type(value) == "number" and text.number(value) or tostring(value)
  end
end

---@param source plateau.Frame
---@param name plateau.ListName
---@return table[] columns
local function ratio_columns(source, name)
  local field, title = table.unpack(RATIOS[name])
  local function at(suffix, row)
    return source.columns[field .. suffix].values[row]
  end
  local function ratio(row)
    local higher = source.columns["z_" .. name].values[row] > 0
    return at("", row) == at("", row) and text.fixed(at("", row), 2) or higher and "above 1" or "below 1"
  end
  local function interval(row)
    local low, high = at("_lower", row), at("_upper", row)
    return low == low and ("%s to %s"):format(text.fixed(low, 2), text.fixed(high, 2)) or "."
  end
  return { { title, "r", ratio }, { "Interval", "r", interval } }
end

---The rows of some names or, if there are none, of the few with the smallest values.
---@param source plateau.Frame
---@param names string[]
---@param most integer
---@param key string a column
---@return integer[]
local function rows_of(source, names, most, key)
  if #names > 0 then
    local row_of = list.positions(source:column "name")
    return list.map(list.first(names, most), function(name)
      return row_of[name]
    end)
  end
  local p = source.columns[key].values
  return list.first(core.sort_rows({ p }, #p, (core.complete_rows({ p }, #p))), RUNNERS_UP)
end

---@param rows integer[]
---@param columns table[] each a title, a side and a function of the row
---@return plateau.Cells
local function cells(rows, columns)
  return {
    header = list.pluck(columns, 1 --[[@as string]]),
    align = table.concat(list.pluck(columns, 2 --[[@as string]])),
    rows = list.map(rows, function(row)
      return list.map(columns, function(column)
        return column[3](row)
      end)
    end),
  }
end

---@param found plateau.Scan|plateau.ModuleFindings
---@param name plateau.ListName
---@return table[] columns
local function evidence_columns(found, name)
  local source = found.table
  local columns = list.concat(#found[name] > 0 and ratio_columns(source, name) or {}, {
    { "p", "r", p_cell(source, "p_" .. name) },
    { "FDR", "r", p_cell(source, "fdr_" .. name) },
  })
  if name == "any" and #found.any > 0 and #found.incidence + #found.latency > 0 then
    local function parts(row)
      return table.concat(
        list.filter({ "incidence", "latency" }, function(part)
          return source.columns["fdr_" .. part].values[row] <= found.fdr
        end),
        ", "
      )
    end
    columns[#columns + 1] = { "Found in", "l", parts }
  end
  return columns
end

---The leading findings of a list, or else the nearest misses. So too for the tables below.
---@param found plateau.Scan
---@param name plateau.ListName
---@param most integer rows
---@return plateau.Cells
function tables.genes(found, name, most)
  local columns = list.concat({ { "Gene", "l", plain_cell(found.table, "name") } }, evidence_columns(found, name))
  return cells(rows_of(found.table, found[name], most, "p_" .. name), columns)
end

---@param found plateau.ModuleFindings with at least one module
---@param name plateau.ListName
---@param most integer
---@return plateau.Cells
function tables.modules(found, name, most)
  local source = found.table
  local columns = list.concat(
    { { "Module", "l", plain_cell(source, "name") }, { "Genes", "r", plain_cell(source, "size") } },
    evidence_columns(found, name),
    { { "Leading genes", "l", plain_cell(source, "leading") } }
  )
  return cells(rows_of(source, found[name], most, "p_" .. name), columns)
end

---The associated sets, by how far they stand out: where many genes are associated, every large set is.
---@param found plateau.SetFindings
---@param name plateau.ListName
---@return string[]
function tables.leading_sets(found, name)
  local source, all = found.table, found.table:column "name"
  local row_of = list.positions(all)
  local rows = list.map(found[name], function(set)
    return row_of[set]
  end)
  local ranked = core.sort_rows(source:vectors { "p_stands_out_" .. name, "p_" .. name }, source.size, rows)
  return list.unique(list.concat(
    found.stand_out[name],
    list.map(ranked, function(row)
      return all[row]
    end)
  ))
end

---@param found plateau.SetFindings
---@param name plateau.ListName
---@param most integer
---@return plateau.Cells
function tables.sets(found, name, most)
  local source = found.table
  local function matched(row)
    return ("%d of %d"):format(source.columns.matched.values[row], source.columns.size.values[row])
  end
  local function direction(row)
    return text.fixed(source.columns.mean_z.values[row], 1)
  end
  return cells(rows_of(source, tables.leading_sets(found, name), most, "p_" .. name), {
    { "Pathway", "l", plain_cell(source, "name") },
    { "Matched", "r", matched },
    { "Mean z", "r", direction },
    { "Associated", "r", p_cell(source, "fdr_" .. name) },
    { "Stands out", "r", p_cell(source, "fdr_stands_out_" .. name) },
  })
end

---@param found plateau.Confounding
---@return plateau.Cells
function tables.components(found)
  local source = found.components
  local variable = plain_cell(source, "variable")
  local function percent(name, row)
    return ("%.0f%%"):format(100 * source.columns[name].values[row])
  end
  local columns = {
    { "Component", "l", plain_cell(source, "component") },
    {
      "Variance",
      "r",
      function(row)
        return percent("share", row)
      end,
    },
    { "Outcome p", "r", p_cell(source, "p_outcome") },
    { "Follow-up p", "r", p_cell(source, "p_follow_up") },
  }
  local function explained(row)
    return source.columns.explained.values[row] >= 0.1 and ("%s (%s)"):format(variable(row), percent("explained", row))
      or ""
  end
  local rows = list.range(source.size)
  columns[#columns + 1] = table.concat(list.map(rows, explained)) ~= "" and { "Explained by", "l", explained } or nil
  return cells(rows, columns)
end

local KINDS = { genes = "Genes", modules = "Modules", sets = "Pathways", selected = "Genes given the others" }

---@param found plateau.Replication
---@return plateau.Cells
function tables.replication(found)
  local function share(part, whole)
    return whole > 0 and ("%d (%.0f%%)"):format(part, 100 * part / whole) or "."
  end
  local rows = list.map(found.counts, function(count)
    return {
      (KINDS[count.kind] or "Genes not found") .. (count.list == "any" and "" or ", " .. count.list),
      tostring(count.found),
      tostring(count.measured),
      share(count.same_sign, count.measured),
      share(count.confirmed, count.measured),
      text.p_value(count.p),
    }
  end)
  rows[#rows + 1] = { "By chance", "", "", "50%", "5%", "" }
  return { header = { "", "First", "Measured", "Same sign", "Confirmed", "p, as one" }, rows = rows, align = "lrrrrr" }
end

---@param made plateau.Cells
---@return string
function tables.text(made)
  return text.table(made.header, made.rows, made.align)
end

return tables
