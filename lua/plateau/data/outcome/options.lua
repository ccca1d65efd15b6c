-- What stset may declare.

---@class plateau.DeclaredOutcome
---@field time? string with `event`; or else `left` and `right`
---@field event? string
---@field event_values? (number|string)[]
---@field censored_values? (number|string)[]
---@field competing_values? (number|string)[]
---@field uncensored? boolean
---@field left? string
---@field right? string
---@field scale number
---@field unit? string
---@field origin? string|number
---@field entry? string|number
---@field exit? string|number
---@field id? string
---@field weight? string
---@field background? string
---@field subset? string
---@field coarse? string

local A_TIME = { "number", "variable" }

---@type plateau.Option[]
return {
  { name = "time", type = "variable", help = "The time to the event or to the last follow-up." },
  { name = "event", type = "variable", help = "The variable that says who had the event." },
  { name = "event_values", type = "values", help = "The values that mean an event, unless it is coded 0 and 1." },
  { name = "censored_values", type = "values", help = "The values that mean no event; any others are unknown." },
  { name = "competing_values", type = "values", help = "The values that mean a competing event, one for each cause." },
  { name = "uncensored", type = "boolean", help = "Every row ends in the event, so there is no event variable." },
  {
    name = "left",
    type = "variable",
    help = "In place of time: the event came after this time, or after 0 if missing.",
  },
  { name = "right", type = "variable", help = "And by this time; missing if no event was seen." },
  { name = "scale", type = "number", default = 1, above = 0, help = "Divides time: 365.25 turns days into years." },
  {
    name = "unit",
    type = "string",
    choices = { "hours", "days", "weeks", "months", "years" },
    help = "The unit of time, after any scale. A model then knows a cohort in another unit.",
  },
  { name = "origin", type = A_TIME, help = "The time or date from which each row's time is counted." },
  { name = "entry", type = A_TIME, help = "When a row came under observation, on the same scale as time." },
  { name = "exit", type = A_TIME, help = "Censor at this time, on the same scale as time." },
  { name = "id", type = "variable", help = "The patient, who may have several rows, one after another in time." },
  { name = "weight", type = "variable", help = "Sampling weights." },
  {
    name = "background",
    type = "variable",
    help = "The general population's hazard at exit, per unit of scaled time.",
  },
  {
    name = "coarse",
    type = "string",
    choices = { "auto", "visits", "up", "nearest", "down", "exact" },
    help = "How to read times that lie on a grid; by default the data decide.",
  },
  { name = "subset", type = "variable", help = "Use only the rows in which this is neither 0 nor missing." },
  { name = "where", type = "string", help = "Use only the rows that now meet this condition; it makes _subset." },
}
