-- What a merge tells of itself. The notes hold counts and row numbers; only the quotes hold keys.

local matching = require "plateau.data.verbs.merge.matching"
local text = require "plateau.base.text"
local vector = require "plateau.data.vector"

local SHOWN = 5

---@param self plateau.Merging
---@param settings table
---@return string?
local function difference(self, settings)
  local sides = self.joined.sides
  local sentences =
    { sides[1].has_gaps and sides[2].has_gaps and "Missing keys match nothing; Stata would pair them." or nil }
  for _, name in ipairs(self.key) do
    local ours, theirs = self.d.columns[name], self.other.columns[name]
    if ours.type ~= theirs.type then
      local message = "The key '%s' is of type %s here and %s there, so it was matched as text, in which 01 is not 1; "
        .. "Stata would have stopped."
      sentences[#sentences + 1] = message:format(name, ours.type, theirs.type)
    elseif matching.labels_clash(ours, theirs) then
      sentences[#sentences + 1] = ("The two sets of data label the codes of '%s' differently. %s"):format(
        name,
        matching.is_by_text(ours, theirs) and "Since encode chose them, they were matched by label; Stata goes by code."
          or "They were matched by code, as in Stata; to match by label, decode it in both."
      )
    end
  end
  local is_choosy = settings.assert or self.kept.matched and not (self.kept.left_only and self.kept.right_only)
  local changed = settings.relation and is_choosy and self.changed and #vector.where(self.changed, #self.changed) or 0
  sentences[#sentences + 1] = changed > 0
      and ("%s with a gap filled or a disagreement count as matched; Stata's match leaves them out."):format(
        text.count(changed, "row")
      )
    or nil
  return sentences[1] and table.concat(sentences, " ")
end

---@param self plateau.Merging
---@param settings table
---@return { notes: string[], quotes: string[], differs: string?, unmatched: table }
return function(self, settings)
  local rows, key, quotes = { left = self.joined.sides[1].lone, right = self.joined.sides[2].lone }, self.key, {}
  local frames = { left = self.d:keep(key), right = self.other:keep(key) }
  local notes =
    { ("%d of %s matched on %s."):format(self.d.size - #rows.left, text.count(self.d.size, "row"), text.some(key)) }
  for _, side in ipairs { "left", "right" } do
    local count, whose = #rows[side], side == "left" and "the first data" or "the other data"
    if count > 0 then
      local first, more =
        vector.integers(rows[side], SHOWN), count > SHOWN and (" and %d more"):format(count - SHOWN) or ""
      local fate = self.kept[side .. "_only"] and "kept" or "dropped"
      local place = (count == 1 and "row " or "rows ") .. text.some(first) .. more
      notes[#notes + 1] = ("%s only in %s, %s: %s."):format(text.count(count, "row"), whose, fate, place)
      quotes[#quotes + 1] = ("Keys only in %s: %s%s."):format(
        whose,
        text.some(matching.shown(frames[side], key, first)),
        more
      )
    end
  end
  if self.joined.multiplied > 0 then
    notes[#notes + 1] = text.count(self.joined.multiplied, "row") .. " with several partners, kept once for each."
  end
  if self.clashes[1] then
    local winner = settings.shared == "replace" and "other" or "first"
    notes[#notes + 1] = ("The two disagree in %s; the %s data's values stand."):format(text.some(self.clashes), winner)
  end
  -- The lists can be long, and few callers want them.
  local unmatched = setmetatable({}, {
    __index = function(lists, side)
      lists[side] = rows[side] and matching.shown(frames[side], key, vector.integers(rows[side]))
      return rawget(lists, side)
    end,
  })
  return { notes = notes, quotes = quotes, differs = difference(self, settings), unmatched = unmatched }
end
