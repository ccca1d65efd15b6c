-- Finds genes among the candidates by names from elsewhere, such as TP53 for the column g_TP53.

local list = require "plateau.base.list"

local symbols = {}

---What all the names start with, up to a separator.
---@param names string[]
---@return string
local function shared_prefix(names)
  local prefix = #names > 1 and names[1]:match "^[^_.:]+[_.:]" or ""
  for j = 1, #names do
    if names[j]:sub(1, #prefix) ~= prefix then
      return ""
    end
  end
  return prefix
end

---Case is ignored, as are an Ensembl name's version, and the way that R and Stata respell HLA-A.
---@param name string
---@return string
local function plain(name)
  name = name:upper()
  return name:find "%W" and (name:match "^(ENS%w+)%.%d+$" or name:gsub("[-. ]", "_")) or name
end

---Names without the prefix that they share.
---@param names string[]
---@return string[]
function symbols.bare(names)
  local skip = #shared_prefix(names)
  return list.map(names, function(name)
    return name:sub(skip + 1)
  end)
end

---@param names string[] the candidates
---@return fun(name: string): integer? position
function symbols.finder(names)
  local exact, bare = list.positions(names), symbols.bare(names)
  local exact_bare, loose = list.positions(bare), list.positions(list.map(bare, plain))
  -- Each part of TP53|7157, as TCGA names its genes.
  for j, name in ipairs(bare) do
    for part in (name:find("|", 1, true) and name or ""):gmatch "[^|]+" do
      loose[plain(part)] = loose[plain(part)] or j
    end
  end
  return function(name)
    if exact[name] == nil then
      exact[name] = exact_bare[name] or loose[plain(name)] or false
    end
    return exact[name] or nil
  end
end

return symbols
