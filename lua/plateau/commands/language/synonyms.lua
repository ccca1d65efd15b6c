-- Stata's commands that one of ours answers under another name, and the programs that users have defined.

local synonyms = {}

---Each program's lines.
---@type table<string, string[]>
synonyms.programs = {}

local BEGINNINGS = {
  { "codebook", "describe" },
  { "inspect", "describe" },
  { "mdesc", "describe" },
  { "misstable%s+sum%l*", "describe" },
  { "stci", "sts list" },
  { "stsum", "sts list" },
  { "stdes%l*", "sts list" },
  { "insheet", "import delimited" },
  { "saveold", "save" },
  { "notes?%s*:", "notes " },
}

---@param line string without prefixes
---@return string line in the words of the command that runs it
function synonyms.replace(line)
  local word, rest = line:match "^%s*([%a_][%w_]*)(.*)$"
  if not word or rest:find "^%s*[={]" then
    return line
  elseif synonyms.programs[word] and not rest:find "^[^%s,]" then
    return ("program run %s %s"):format(word, rest)
  end
  for _, each in ipairs(BEGINNINGS) do
    local after = line:match("^%s*" .. each[1] .. "(.*)$")
    if after and not after:find "^[^%s,]" then
      return each[2] .. after
    end
  end
  return line
end

return synonyms
