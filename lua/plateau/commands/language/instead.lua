-- Stata's commands that plateau lacks, and what takes the place of those that users try first.

local instead = {}

for names, advice in pairs {
  ["browse br edit"] = "use list",
  misstable = "use describe",
  labelbook = "use 'label list'",
  ["ttest ranksum kwallis oneway prtest"] = "use 'table1 VARIABLES, by(GROUP) tests'",
  streset = "repeat stset",
  tab2 = "use tabulate",
  syntax = "use args",
  ["table dtable"] = "use tabulate, tabstat or table1",
  ["infile infix webuse"] = "use 'use FILE', or 'sysuse cohort' for example data",
  ["outsheet outfile"] = "use save",
  ["joinby cross"] = "use merge",
  ltable = "use 'sts list'",
  ["strsmix strsnmix cureregr stpm2"] = "use 'curefit, incidence(VARIABLES) latency(VARIABLES)'",
  ["strs stns stpp"] = "use lifetable, and then 'sts list'",
  stcompet = "give stset the option competing_values(), and use 'sts list'",
  ["stcurve twoway coefplot scatter line histogram hist kdensity"] = "use graph",
  ["stphtest stphplot"] = "use 'estat phtest', and then graph",
  ["esttab eststo estout outreg2 etable putexcel putdocx"] = "use 'estimates table' and 'export results'",
  ["mata matrix mat gettoken postfile post file error"] = "write that part in Lua",
  ["ssc net which findit search update adopath sysdir cls pause timer"] = "plateau has no need of it",
  ["shell winexec copy rmdir type"] = 'in Lua, os.execute "COMMAND" runs a program',
  ["pctile centile"] = "use _pctile, egen or xtile",
  ["frame frames frlink frget"] = "use preserve and restore, or tempfile",
} do
  for name in names:gmatch "%S+" do
    instead[name] = advice
  end
end

local OTHERS = [[
  anova areg assertnested bitest bootstrap bsample cc cf char ci cii clogit collect corr correlate cs cumul
  datasignature drawnorm dyndoc estimate factor fillin glm icd10 icd9 insobs intreg ipolate ir jackknife kap ksmirnov
  lasso logistic logit lowess mean median melogit mestreg mixed mkspline mlogit nbreg nlcom nptrend numlabel ologit
  pca permute poisson probit proportion psmatch2 pwcompare pwcorr qreg range ratio reg regress roccomp roctab rolling
  sdtest separate signrank sktest snapspan spearman stack statsby stbase stfill stgen stintcox stintreg stjoin stptime
  strate stvary svy svyset swilk tabi tabodds teffects tobit total tsfill tsset unicode xpose xtgee xtlogit xtreg
  xtset xtsum
]]
for name in OTHERS:gmatch "%S+" do
  instead[name] = ""
end

---Why a word is no command, if there is more to say than that it is unknown.
---@param word string
---@return string?
return function(word)
  local advice = instead[word]
  return advice
      and ("'%s' is a Stata command that plateau does not have%s"):format(word, advice ~= "" and "; " .. advice or "")
    or (word == "q" or word == "quit") and ("unknown command '%s'; use exit"):format(word)
    or nil
end
