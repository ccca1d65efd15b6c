* Relative survival and cure in a cancer registry, from two files to tables and figures.
* The first four lines write simulated files; put your registry's and its life table in their place.
sysuse population, clear
save life_table.csv, replace
sysuse registry, clear
save registry.csv, replace

use registry.csv, clear
stset seen, failure(dead) origin(diagnosed) scale(365.25) unit(years)
lifetable using life_table.csv, age(age) sex(sex) year(diagnosed)

* Net survival, without a model.
sts list, by(stage) times(1 5 10)
export results registry.md, replace
sts graph, by(stage) xlabel(0(5)20) file(net_survival.png) replace

* Is there a cure, and does its size depend on the law?
curetest
families age i.stage

* The model, and its checks.
curefit age i.stage
export results registry.md, append
estat phtest
stcoxkm, by(stage) xlabel(0(5)20) file(fitted.png) replace
margins stage
export results registry.md, append

* When the survivors can be called cured, and what the disease costs.
predict cure_time, time_to_cure
lifelost
tabstat cure_time life_lost, by(stage)

* Period analysis: only the follow-up that fell in the last five years.
stset seen, failure(dead) origin(diagnosed) enter(mdy(1,1,2016)) scale(365.25) unit(years)
lifetable using life_table.csv, age(age) sex(sex) year(diagnosed)
sts list, times(1 5 10)
