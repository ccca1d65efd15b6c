#include "bind/bind.h"
#include "plateau/forecast.h"

#include <math.h>

static const char *const METRICS[PL_METRICS] = {
    [PL_HORIZON_AUC] = "ipcw_auc",          [PL_BRIER] = "brier",       [PL_CLINICAL_AUC] = "clinical_auc",
    [PL_CLINICAL_BRIER] = "clinical_brier", [PL_OBSERVED] = "observed", [PL_EXPECTED] = "expected",
    [PL_HARRELL_C] = "harrell_c",           [PL_CURE_C] = "cure_c",     [PL_IMPUTED_AUC] = "auc",
    [PL_SHUFFLED_AUC] = "auc_permuted"};

static pl_forecast read_forecast(lua_State *L) {
    pl_outcome outcome = bind_outcome(L, 1);
    return (pl_forecast){.outcome = outcome,
                         .predicted = bind_values_field(L, 1, "predicted", outcome.n),
                         .clinical = bind_values_field(L, 1, "clinical", outcome.n),
                         .risk = bind_values_field(L, 1, "risk", outcome.n),
                         .susceptible = bind_values_field(L, 1, "susceptible", outcome.n),
                         .horizon = bind_number_field(L, 1, "horizon", INFINITY),
                         .cutoff = bind_number_field(L, 1, "cutoff", INFINITY),
                         .subdistribution = bind_boolean_field(L, 1, "subdistribution")};
}

static int metrics(lua_State *L) {
    lua_settop(L, 2);
    size_t samples = lua_isnil(L, 2) ? 0 : bind_size_field(L, 2, "samples", 0);
    uint64_t seed = samples > 0 ? bind_seed_field(L, 2) : 0;
    bind_call *call = bind_begin(L, "Resampling", 1);
    pl_forecast forecast = read_forecast(L);
    double *metric[PL_METRICS];
    for (int m = 0; m < PL_METRICS; m++)
        metric[m] = BIND_NEW(call, double, samples + 1);
    bind_check(call, pl_score_forecast(&call->context, &forecast, samples, seed, metric));
    lua_newtable(L);
    for (int m = 0; m < PL_METRICS; m++)
        if (!isnan(metric[m][0]))
            bind_set_number(L, METRICS[m], metric[m][0]);
    lua_newtable(L);
    for (int m = 0; m < PL_METRICS; m++)
        bind_set_vector(L, METRICS[m], samples, metric[m] + 1);
    return 2;
}

static int roc(lua_State *L) {
    bind_call *call = bind_begin(L, NULL, 1);
    pl_forecast forecast = read_forecast(L);
    pl_roc curve;
    bind_check(call, pl_trace_roc(&call->context, &call->arena, &forecast, &curve));
    lua_newtable(L);
    bind_set_number(L, "observed", curve.observed);
    bind_set_vector(L, "false_positive", curve.points, curve.false_positive);
    bind_set_vector(L, "true_positive", curve.points, curve.true_positive);
    bind_set_vector(L, "threshold", curve.points, curve.threshold);
    return 1;
}

const luaL_Reg bind_metrics[] = {{"metrics", metrics}, {"roc", roc}, {NULL, NULL}};
