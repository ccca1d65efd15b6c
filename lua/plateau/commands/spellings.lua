-- Stata's names for options, which stand for ours.

local spellings = {}

---A switch that sets these options.
---@param name string
---@param help string
---@param given table
---@return plateau.Spelling
function spellings.switch(name, help, given)
  return {
    name = name,
    type = "boolean",
    help = help,
    read = function()
      return given
    end,
  }
end

---A switch that Stata users type from habit.
---@param name string
---@param help string
---@return plateau.Spelling
function spellings.without_effect(name, help)
  return spellings.switch(name, help, {})
end

return spellings
