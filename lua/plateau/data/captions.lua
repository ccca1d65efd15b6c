-- What tables and figures call variables, terms and time. A unit is part of a label, as in "Age (years)".

local notes = require "plateau.data.outcome.notes"

local captions = {}

---Labels by variable name. A result keeps them as its field `labels`, since its report does not see the frame.
---@alias plateau.Labels table<string, string>

---Variables that share a label are told apart by their names.
---@param d plateau.Frame
---@param names string[] any that are not variables are passed over
---@return plateau.Labels
function captions.of(d, names)
  local labels, first = {}, {}
  for _, name in ipairs(names) do
    local label = d.columns[name] and d.columns[name].label
    local other = label and first[label]
    if other and other ~= name then
      labels[other], labels[name] = ("%s (%s)"):format(label, other), ("%s (%s)"):format(label, name)
    elseif label and not other then
      labels[name], first[label] = label, name
    end
  end
  return labels
end

---@param labels plateau.Labels
---@param part string such as "age", "rx=Lev", "rcs(age)" or its piece "age_s1"
---@return string
local function factor(labels, part)
  for at in part:gmatch "()=" do
    local label = labels[part:sub(1, at - 1)]
    if label then
      return label .. ": " .. part:sub(at + 1)
    end
  end
  local name, piece = part:match "^(.*)_s(%d+)$"
  local label = labels[name or part:match "^rcs%((.*)%)$"]
  return labels[part] or label and label .. ", spline" .. (piece and " " .. piece or "") or part
end

---A variable, a level or a product in words: "age" is "Age (years)", and "rx=Lev#sex=Male" is "Arm: Lev x Sex: Male".
---Whatever has no label keeps its name.
---@param labels plateau.Labels?
---@param name string
---@return string
function captions.term(labels, name)
  if not labels or labels[name] then
    return labels and labels[name] or name
  end
  local parts = {}
  for part in (name .. "#"):gmatch "(.-)#" do
    parts[#parts + 1] = factor(labels, part)
  end
  return table.concat(parts, "#") == name and name or table.concat(parts, " x ")
end

---The title of an axis of time. The variable's label is true of it only while stset has not moved or scaled it.
---@param d plateau.Frame with an outcome
---@return string
function captions.time(d)
  local declared = assert(d.outcome)
  local source = declared.scale == 1 and not declared.origin and d.columns[declared.time or declared.right]
  local label, unit = source and source.label, declared.unit
  if not unit then
    return label or notes.time_name(declared)
  end
  return label and label:lower():find(unit:sub(1, -2), 1, true) and label or ("%s (%s)"):format(label or "Time", unit)
end

return captions
