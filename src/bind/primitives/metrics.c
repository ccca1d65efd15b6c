#include "plateau/metrics.h"
#include "bind/bind.h"

#include <math.h>

static int metrics(lua_State *L) {
    bind_call *call = bind_begin(L, NULL, 1);
    pl_outcome cohort = bind_outcome(L, 1);
    const double *risk = bind_values_field(L, 1, "risk", cohort.n);
    const double *susceptible = bind_values_field(L, 1, "susceptible", cohort.n);
    pl_ranking *ranking =
        pl_ranking_new(&call->arena, cohort.n, cohort.time, cohort.event, bind_number_field(L, 1, "cutoff", INFINITY));
    if (!ranking)
        bind_check(call, pl_out_of_memory(&call->context));

    lua_newtable(L);
    if (risk)
        bind_set_number(L, "harrell_c", pl_concordance(ranking, risk, NULL));
    if (risk && susceptible)
        bind_set_number(L, "cure_c", pl_concordance(ranking, risk, susceptible));
    if (susceptible)
        bind_set_number(L, "auc", pl_imputed_auc(ranking, susceptible));
    return 1;
}

const luaL_Reg bind_metrics[] = {{"metrics", metrics}, {NULL, NULL}};
