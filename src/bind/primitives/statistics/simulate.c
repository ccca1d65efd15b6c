#include "plateau/simulate.h"
#include "bind/bind.h"

static int simulate_covariates(lua_State *L) {
    static const char *const margins[] = {"normal", "counts", "heavy", NULL};
    lua_settop(L, 1);
    pl_covariate_design design = {.n = bind_size_field(L, 1, "n", 0), .p = bind_size_field(L, 1, "p", 0)};
    design.block_size = bind_size_field(L, 1, "block_size", 1);
    design.correlation = bind_number_field(L, 1, "correlation", 0);
    design.equal = bind_boolean_field(L, 1, "equal");
    design.factors = bind_size_field(L, 1, "factors", 0);
    design.factor_share = bind_number_field(L, 1, "factor_share", 0);
    design.anchor = bind_values_field(L, 1, "anchor", design.n);
    design.anchor_correlation = bind_values_field(L, 1, "anchor_correlation", design.p);
    luaL_argcheck(L, !design.anchor || design.anchor_correlation, 1, "an anchor needs its correlations");
    design.margin = (pl_margin)bind_choice_field(L, 1, "margin", margins);
    design.sd = bind_number_field(L, 1, "sd", 1);
    design.seed = bind_seed_field(L, 1);
    bind_call *call = bind_begin(L, "Simulating", bind_threads_field(L, 1));
    bind_check(call, pl_simulate_covariates(&call->context, &design, bind_push_columns(call, design.p, design.n)));
    return 1;
}

static int simulate_outcomes(lua_State *L) {
    static const char *const distributions[] = {"weibull",  "lognormal", "loglogistic", "gengamma",
                                                "gompertz", "promotion", NULL};
    lua_settop(L, 3);
    const bind_vector *incidence = bind_check_vector(L, 1);
    pl_outcome_design design = {.n = incidence->length, .incidence = incidence->value};
    design.latency = bind_values(L, 2, design.n);
    design.times = (pl_event_times)bind_choice_field(L, 3, "distribution", distributions);
    design.shape = bind_number_field(L, 3, "shape", 1);
    design.rate = bind_number_field(L, 3, "rate", 1);
    design.q = bind_number_field(L, 3, "q", 1);
    design.least_follow_up = bind_number_field(L, 3, "least_follow_up", 0);
    design.most_follow_up = bind_number_field(L, 3, "follow_up", 1);
    design.latest_entry = bind_number_field(L, 3, "entry", 0);
    design.background = bind_number_field(L, 3, "background", 0);
    design.competing = bind_number_field(L, 3, "competing", 0);
    design.visits = bind_number_field(L, 3, "visits", 0);
    design.treatment = bind_number_field(L, 3, "treatment", 0);
    design.treatment_effect = bind_number_field(L, 3, "treatment_effect", 0);
    design.seed = bind_seed_field(L, 3);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_simulated rows;
    rows.time = bind_push_vector(L, design.n);
    rows.event = bind_push_vector(L, design.n);
    rows.cured = bind_push_vector(L, design.n);
    rows.entry = bind_push_vector(L, design.n);
    rows.treated = bind_push_vector(L, design.n);
    bind_check(call, pl_simulate_outcomes(&call->context, &design, &rows));
    return 5;
}

const luaL_Reg bind_simulate[] = {
    {"simulate_covariates", simulate_covariates}, {"simulate_outcomes", simulate_outcomes}, {NULL, NULL}};
