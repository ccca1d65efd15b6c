-- The command that declares the outcome.

local errors = require "plateau.base.errors"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local session = require "plateau.commands.session"
local words = require "plateau.commands.words"

---@type plateau.Spelling
local FAILURE = {
  name = "failure",
  type = "variable",
  shown = "var[==values]",
  help = "Sets event and event_values: failure(died), or failure(status==1 2).",
  read = function(content)
    content = content or ""
    local equals, last = words.mask(content):find "==?"
    local name = words.trim(content:sub(1, (equals or 0) - 1))
    if words.mask(name):find "[<>!~]" or equals and not content:find("%S", last + 1) then
      errors.raise "stset: list the values that mean an event, as in failure(status==2), or generate the event first"
    end
    local values = equals
      and words.value({ name = "failure", type = { "numbers", "values" }, help = "" }, content:sub(last + 1))
    return { event = words.unquote(name), event_values = type(values) == "number" and { values } or values }
  end,
}

---@type plateau.Command
return {
  name = "stset",
  summary = "Declare the time and the event.",
  details = "Alone, it shows the declaration.",
  argument = options.merge(outcome.options[1], { required = false }),
  options = { options.merge(outcome.options[2], { required = false }) },
  passes = outcome.options,
  spellings = { FAILURE },
  examples = { "stset days, failure(relapse==1) scale(365.25)" },
  run = function(own, passed)
    local data = session.data()
    if not next(passed) and data.outcome then
      return session.adopt(data:stset(data.outcome))
    elseif not (own.time and own.event) then
      errors.raise "stset: name the time and the event, as in: stset days, failure(died)"
    end
    return session.adopt(data:stset(passed))
  end,
}
