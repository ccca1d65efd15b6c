-- Which genes each probe measures. A probe may have several genes, and a gene several probes.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local result = require "plateau.base.result"
local text = require "plateau.base.text"

---@alias plateau.ProbeMap table<string, string[]> the genes of each probe

local probemap = {}

local GENE_HEADINGS = { "genesymbol", "symbol", "hgncsymbol", "genename", "gene" }

---@param map plateau.Frame
---@param owner string
---@return string probes
---@return string genes
local function choose_columns(map, owner)
  local by_heading = {}
  for _, name in ipairs(map.order) do
    by_heading[name:lower():gsub("%W", "")] = name
  end
  for _, heading in ipairs(#map.order >= 2 and GENE_HEADINGS or {}) do
    if by_heading[heading] then
      return map.order[map.order[1] == by_heading[heading] and 2 or 1], by_heading[heading]
    end
  end
  if #map.order ~= 2 then
    errors.raise("%s: keep two variables of the probe map, probe then gene; it has %s", owner, text.some(map.order))
  end
  return map.order[1], map.order[2]
end

---@param map plateau.Frame
---@param owner string
---@return plateau.ProbeMap
local function from_frame(map, owner)
  local probe_name, gene_name = choose_columns(map, owner)
  local probes, genes, genes_of = map.columns[probe_name], map.columns[gene_name], {}
  for row = 1, map.size do
    local probe = column.show(probes, probes.values[row])
    -- GEO joins a probe's genes with "///".
    for piece in column.show(genes, genes.values[row]):gsub("///", "\n"):gmatch "[^\n]+" do
      local gene = piece:match "%S.*%S" or piece:match "%S"
      if gene and gene ~= "---" and probe ~= "" then
        genes_of[probe] = genes_of[probe] or {}
        table.insert(genes_of[probe], gene)
      end
    end
  end
  return genes_of
end

---@param map plateau.Frame|table<string, string|string[]> an annotation, or each probe's genes
---@param owner string
---@return plateau.ProbeMap
function probemap.from(map, owner)
  if result.kind(map) == "frame" then
    return from_frame(map --[[@as plateau.Frame]], owner)
  end
  local genes_of = {}
  for probe, genes in pairs(map) do
    genes_of[probe] = type(genes) == "string" and { genes } or genes
    if type(probe) ~= "string" or type(genes_of[probe]) ~= "table" or type(genes_of[probe][1]) ~= "string" then
      errors.raise('%s: a probe map is a frame, or a table such as { ["1053_at"] = "RFC2" }', owner)
    end
  end
  return genes_of
end

---An Ensembl or RefSeq identifier without its version, which changes between releases. Nil for any other name.
---@param probe string
---@return string?
local function stable_id(probe)
  return probe:match "^(ENS%u+%d+)%.?%d*$" or probe:match "^([NX][MR]_%d+)%.?%d*$"
end

---A function that gives a probe's genes, also where the map has another version of it, or none.
---@param map plateau.ProbeMap
---@return fun(probe: string): string[]?
local function finder(map)
  local by_stable_id = nil
  return function(probe)
    local stable = not map[probe] and stable_id(probe)
    if stable and not by_stable_id then
      by_stable_id = {}
      for mapped, genes in pairs(map) do
        local id = stable_id(mapped) or mapped
        by_stable_id[id] = list.append(by_stable_id[id] or {}, genes)
      end
    end
    return map[probe] or stable and by_stable_id and by_stable_id[stable] or nil
  end
end

---@param map plateau.ProbeMap
---@param probes string[] those that the data have
---@return table<string, string[]> probes_of each gene, sorted
function probemap.by_gene(map, probes)
  local probes_of, genes_of = {}, finder(map)
  for _, probe in ipairs(probes) do
    for _, gene in ipairs(list.unique(genes_of(probe) or {})) do
      probes_of[gene] = probes_of[gene] or {}
      table.insert(probes_of[gene], probe)
    end
  end
  for _, some in pairs(probes_of) do
    table.sort(some)
  end
  return probes_of
end

return probemap
