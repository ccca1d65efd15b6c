* A trial from its raw file to a paper's tables and figures: plateau manuscript.do FILE FORMAT
* FILE is the colon trial (R's survival package) or E1684 (smcure). FORMAT is docx, xlsx, tex, html or md.
import delimited "`1'", case(lower) clear
capture confirm variable rx
if _rc == 0 {
    recode differ (1 2 = 0 "Well or moderate") (3 = 1 "Poor"), generate(grade)
    recode node4 (0 = 0 "Up to 4") (1 = 1 "Over 4"), generate(spread)
    recode sex (0 = 0 "Female") (1 = 1 "Male"), generate(gender)
    keep if rx != "Lev"
    generate arm = rx == "Lev+5FU"
    label define arm 0 "Observation" 1 "Lev+5FU"
    label variable grade "Differentiation"
    label variable spread "Positive nodes"
    label variable age "Age (years)"
    stset time, failure(status) scale(365.25) unit(years)
    local risks i.spread i.grade
}
else {
    rename trt arm
    recode sex (0 = 0 "Male") (1 = 1 "Female"), generate(gender)
    label define arm 0 "Observation" 1 "Interferon"
    label variable failtime "Time"
    label variable age "Age (years from the mean)"
    stset failtime, failure(failcens) unit(years)
}
label values arm arm
label variable arm "Arm"
label variable gender "Sex"
table1 age gender `risks', by(arm)
export results tables.`2', title("Table 1. The patients") replace
sts graph, by(arm) xlabel(0(2)8) ytitle("Free of relapse") width(3.3) scheme(s1mono) saving(figure1.eps, replace)
curetest
export results tables.`2', title("Table 2. Evidence of a cure") append
curefit i.arm age i.gender `risks', model(lognormal)
export results tables.`2', title("Table 3. The cure model") append
graph km, by(arm) name(fitted)
estat gofplot, by(arm) name(residuals)
margins arm
export results tables.`2', title("Table 4. Cure by arm, adjusted") append
margins arm, survival
marginsplot difference, name(gain)
graph combine fitted residuals gain, cols(3) saving(figure2.tif, replace)
subgroups age gender `risks', treatment(arm)
export results tables.`2', title("Table 5. Subgroups") append
graph, saving(figure3.pdf, replace)
mi estimate
margins arm
export results tables.`2', title("Table 6. Cure by arm, with missing values imputed") append
