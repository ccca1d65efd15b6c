* A trial in REDCap, from its export with a row for each visit to the effect of treatment on cure.

import delimited redcap_export.csv, clear
bysort record_id: assert sum(redcap_event_name == "baseline_arm_1") <= 1

collapse (firstnm) rand_date arm age (max) relapse last_visit = visit_date (min) relapse_date, by(record_id)
label define arm 1 "Control" 2 "Treated"
label values arm arm
label variable age "Age (years)"

assert relapse == !missing(relapse_date)
generate exit = cond(relapse, relapse_date, last_visit)
stset exit, origin(time rand_date) failure(relapse) scale(365.25) unit(years)

table1 age, by(arm)
stcox i.arm age
display "Hazard ratio of treatment: " %4.2f exp(_b[2.arm])
curefit i.arm age
export results redcap_model.csv, replace
