/* The residuals that genes are tested against. */
#include "bind/bind.h"
#include "plateau/residuals.h"

static int null_residuals(lua_State *L) {
    static const char *const names[PL_RESIDUALS] = {"hazard",  "both", "incidence", "latency",
                                                    "plateau", "cure", "timing"};
    lua_settop(L, 2);
    pl_null_model model = {.outcome = bind_outcome(L, 1),
                           .horizon = bind_number_field(L, 2, "horizon", 0),
                           .uncured = bind_number_field(L, 2, "uncured", 0)};
    size_t n = model.outcome.n;
    model.predictor = bind_values_field(L, 2, "predictor", n);
    bind_call *call = bind_begin(L, NULL, 1);
    double *residual[PL_RESIDUALS];
    lua_createtable(L, 0, PL_RESIDUALS);
    for (int r = 0; r < PL_RESIDUALS; r++)
        residual[r] = bind_set_new_vector(L, names[r], n);
    bind_check(call, pl_null_residuals(&call->context, &model, residual, bind_push_vector(L, n)));
    return 2;
}

static int reliable_horizon(lua_State *L) {
    lua_settop(L, 1);
    pl_outcome outcome = bind_outcome(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    double horizon, steady;
    bind_check(call, pl_reliable_horizon(&call->context, &outcome, &horizon, &steady));
    lua_pushnumber(L, horizon);
    lua_pushnumber(L, steady);
    return 2;
}

const luaL_Reg bind_null_model[] = {
    {"null_residuals", null_residuals}, {"reliable_horizon", reliable_horizon}, {NULL, NULL}};
