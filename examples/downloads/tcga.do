* A TCGA cohort, from the GDC's clinical table and a matrix of counts to a cure model and a scan of the genes.

import delimited clinical.tsv, clear
rename (case_submitter_id age_at_index) (id age)

* Each patient has a row for each kind of treatment.
drop treatment_type
duplicates drop
isid id

generate died = vital_status == "Dead"
generate days = cond(died, days_to_death, days_to_last_follow_up)
generate late = regexm(ajcc_pathologic_stage, "Stage (III|IV)") if ajcc_pathologic_stage != ""
label variable late "Stage III or IV"
tempfile clinical
save `clinical'

use htseq_counts.tsv, transpose clear
filter ENSG*, log_cpm
filter ENSG*, collapse(probemap.tsv)
tempfile genes
save `genes'

* The barcodes of patients meet those of their tumours, and normal tissue is left out.
use `clinical', clear
merge 1:1 id using `genes', keep(match) nogenerate

stset days, failure(died) scale(365.25) unit(years)
curefit age late
export results tcga_model.csv, replace
scan GENE*, incidence(age late) latency(age late)
export results tcga_genes.csv, replace
