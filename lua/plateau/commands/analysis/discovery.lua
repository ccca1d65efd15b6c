-- Commands that ask what a cohort's genes say about the outcome.

local discover = require "plateau.workflow.discover"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local scan = require "plateau.workflow.scan"
local session = require "plateau.commands.session"
local specs = require "plateau.commands.analysis.specs"

local GENES = options.merge(specs.candidates, { type = "varlist", help = "The genes." })
local AS_OPTION = { name = "candidates", type = "varlist", help = "The same as naming the genes first." }

local PIECES = { "genes", "modules", "sets", "selection" }
local FIELDS = { genes = "scan", selection = "genes" }

---@param own table
---@param passed table
---@param owner string
---@return table
local function settings_of(own, passed, owner)
  local spec = specs.complete(own, passed, owner)
  spec.condition_on = owner == "discover" and spec.condition_on or nil
  return spec
end

---@type plateau.CommandGroup
return {
  title = "Discovery",
  {
    name = "discover",
    summary = "Ask if the genes carry any signal, and which genes, modules and pathways do.",
    details = "It also checks for batch effects, and asks which genes matter given all the others."
      .. " 'findings' shows one part at length.",
    argument = GENES,
    takes_rows = true,
    options = { specs.stepwise },
    passes = list.filter(discover.options, function(option)
      return option.name ~= "replicate"
    end),
    spellings = { specs.recipe, AS_OPTION },
    examples = { "discover gene*, incidence(age i.stage) latency(age)", "graph volcano" },
    run = function(own, passed)
      return { value = discover.run(session.data(own.where), settings_of(own, passed, "discover")) }
    end,
  },
  {
    name = "scan",
    summary = "Test each gene alone: for any effect, for incidence and for latency.",
    argument = GENES,
    takes_rows = true,
    options = { specs.stepwise },
    passes = scan.options,
    spellings = { specs.recipe, AS_OPTION },
    examples = { "scan gene*, incidence(age i.stage) fdr(0.1)", "export results genes.csv, replace" },
    run = function(own, passed)
      return { value = scan.run(session.data(own.where), settings_of(own, passed, "scan")) }
    end,
  },
  {
    name = "findings",
    summary = "Show one part of the last discovery, for 'export results' to write whole.",
    argument = { name = "part", type = "string", choices = PIECES, required = true, help = "Which part." },
    examples = { "discover gene*, noselect", "findings modules", "export results modules.csv, replace" },
    run = function(own)
      local piece = session.latest("discovery", "discover")[FIELDS[own.part] or own.part]
      return { value = piece or errors.raise("findings: the last discovery has no %s; see 'help discover'", own.part) }
    end,
  },
  {
    name = "replicate",
    summary = "Check the last discovery's findings in the current data, a second cohort.",
    takes_rows = true,
    examples = { "discover gene*, noselect", "sysuse validation", "replicate" },
    run = function(own)
      return { value = session.latest("discovery", "discover"):replicate(session.data(own.where)) }
    end,
  },
}
