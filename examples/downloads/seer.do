* A SEER*Stat case listing, from its export to the share who are cured of their cancer at each stage.

import delimited seer_listing.csv, case(lower) clear
rename (survivalmonths seercausespecificdeathclassifica) (months cause)

generate age = real(regexs(1)) if regexm(agerecodewithsingleagesand90, "^([0-9]+)")
label define stage 1 "Localized" 2 "Regional" 3 "Distant"
drop if combinedsummarystage2004 == "Unknown/unstaged"
encode combinedsummarystage2004, generate(stage) label(stage)
label variable stage "Stage"

* A death of unknown cause is neither an event nor a survival.
generate died = 1 if strpos(cause, "attributable to this cancer")
replace died = 0 if cause == "Alive or dead of other cause"
drop if missing(died, months)

stset months, failure(died) unit(months)
tabulate stage died, row
sts list, by(stage)
curefit age i.stage
export results seer_model.csv, replace
