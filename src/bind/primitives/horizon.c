#include "plateau/horizon.h"
#include "bind/bind.h"

#include <gsl/gsl_cdf.h>

static int score_forecast(lua_State *L) {
    lua_settop(L, 4);
    const bind_vector *time = bind_check_vector(L, 1);
    size_t n = time->length;
    pl_forecast forecast = {n, time->value, bind_values(L, 2, n), bind_values(L, 3, n), luaL_checknumber(L, 4)};
    bind_call *call = bind_begin(L, NULL, 1);
    pl_forecast_scores scores;
    bind_check(call, pl_score_forecast(&call->context, &call->arena, forecast, &scores));
    lua_newtable(L);
    bind_set_number(L, "auc", scores.auc);
    bind_set_number(L, "brier", scores.brier);
    bind_set_number(L, "observed", scores.observed);
    bind_set_vector(L, "false_positive", scores.points, scores.false_positive);
    bind_set_vector(L, "true_positive", scores.points, scores.true_positive);
    bind_set_vector(L, "threshold", scores.points, scores.threshold);
    return 1;
}

static int t_quantile(lua_State *L) {
    double p = luaL_checknumber(L, 1), df = luaL_checknumber(L, 2);
    luaL_argcheck(L, p >= 1e-9 && p <= 1 - 1e-9 && df >= 1 && df < 1e9, 1, "the arguments are out of range");
    bind_begin(L, NULL, 1); /* turns off GSL's aborting error handler */
    lua_pushnumber(L, gsl_cdf_tdist_Pinv(p, df));
    return 1;
}

const luaL_Reg bind_horizon[] = {{"t_quantile", t_quantile}, {"score_forecast", score_forecast}, {NULL, NULL}};
