* Relapse after a transplant, with death in remission as a competing risk, from a file to tables and figures.
* The first two lines write a simulated file; put your own in its place.
sysuse transplant, clear
save transplant.csv, replace

use transplant.csv, clear
stset days, failure(status=="relapse") competing_values("died in remission") scale(365.25) unit(years)

* Cumulative incidence of each cause, with Gray's test.
sts list, by(risk) times(1 3 5)
export results transplant.md, replace
sts graph, by(risk) file(incidence.png) replace

* Fine and Gray's model of the incidence of relapse, and Cox's of its own hazard.
stcrreg age i.donor ib(standard).risk
export results transplant.md, append
stcox age i.donor ib(standard).risk, efron
estat phtest

* Who would never relapse, if no one died first?
curetest
curefit, incidence(age i.donor ib(standard).risk) latency(ib(standard).risk)
export results transplant.md, append
graph forest, file(effects.png) replace
estat gofplot, by(risk) file(gof.png) replace
predict relapse3, incidence times(3)

* Graft-versus-host disease comes later, so it counts only from then on.
stsplit since, after(gvhd)
generate had_gvhd = since == 0
stcox had_gvhd i.donor ib(standard).risk, efron
landmark 0.5
sts graph, by(had_gvhd) file(landmark.png) replace
