---@meta

---@class plateau.core
local core = {}

---@class plateau.Bar
---@field update fun(self: plateau.Bar, done: number) `done` runs from 0 to 1

---A bar for a long Lua loop: `local bar <close> = core.progress "Comparing"`. It appears after a second, on a terminal
---only, and hides the bars of the work inside the loop.
---@param label string
---@return plateau.Bar
function core.progress(label) end
