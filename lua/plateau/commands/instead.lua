-- What takes the place of the Stata commands that users try first.

local instead = {}

for names, advice in pairs {
  ["by bys bysort"] = "use the option by(), or 'if'",
  ["egen recode xtile"] = "use generate and replace; 'help expressions' lists the functions",
  ["foreach forvalues forv"] = 'loops are Lua: for _, v in ipairs { "age", "wbc" } do summarize(v) end',
  ["global scalar"] = 'variables are Lua: name = "age", then summarize(name)',
  ["browse br edit"] = "use list",
  ["codebook tabstat misstable"] = "use describe, summarize or table1",
  ["insheet webuse"] = "use 'use FILE', or 'sysuse cohort' for example data",
  outsheet = "use 'save FILE.csv'",
  gsort = "use 'sort VARIABLES, descending'",
  order = "keep puts variables in the order of its list: keep age *",
  ["preserve restore"] = "kept = dataset() holds the data, and use(kept, { clear = true }) brings them back",
  ["stsum stci stdescribe"] = "use 'sts list'",
  stcox = "use 'curefit VARIABLES, model(cox) nocure'",
  streg = "use 'curefit VARIABLES, nocure'",
  ["strsmix cureregr"] = "use 'curefit, incidence(VARIABLES) latency(VARIABLES)'",
  ["stcurve twoway coefplot"] = "use graph",
  estat = "use 'estimates table' for AIC and BIC, or score for concordance",
  ["version cls"] = "plateau has no need of it",
  shell = 'in Lua, os.execute "COMMAND" runs one',
  ["q quit"] = "use exit",
} do
  for name in names:gmatch "%S+" do
    instead[name] = advice
  end
end

return instead
