---@meta

---@class plateau.core
local core = {}

---The positions of the texts in the order of their bytes. For a genome's names it is far quicker than `table.sort`.
---@param texts string[]
---@return integer[]
function core.text_order(texts) end

---@param texts string[] distinct
---@return plateau.Vector ranks each one's place in that order
function core.text_ranks(texts) end

---Texts as positions among levels.
---@param texts string[]
---@param known string[] distinct levels, which keep their positions
---@return plateau.Vector positions missing for the empty text
---@return string[] levels `known` itself if it has them all
function core.intern_texts(texts, known) end

---Where a POSIX extended regular expression first matches each text.
---@param texts string[]
---@param pattern string
---@param part integer 0 for the whole match, or 1 to 9 for a part in parentheses
---@return plateau.Vector first the first byte, or 0 if there is no match
---@return plateau.Vector last
function core.find_pattern(texts, pattern, part) end

---As `core.intern_texts` with no known levels, for so many bytes of each text.
---@param texts string[]
---@param start integer from 1, or from -1 at the end; one outside a text gives the empty text
---@param length integer
---@return plateau.Vector positions
---@return string[] levels
function core.intern_parts(texts, start, length) end
