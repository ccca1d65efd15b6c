/* The distribution functions behind p-values and intervals. */
#include "bind/bind.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static int normal_cdf(lua_State *L) {
    lua_pushnumber(L, erfc(-luaL_checknumber(L, 1) / M_SQRT2) / 2);
    return 1;
}

static int normal_quantile(lua_State *L) {
    double p = luaL_checknumber(L, 1);
    luaL_argcheck(L, p >= 0 && p <= 1, 1, "a probability must lie between 0 and 1");
    lua_pushnumber(L, gsl_cdf_ugaussian_Pinv(p));
    return 1;
}

static int chi2_tail(lua_State *L) {
    double x = luaL_checknumber(L, 1), df = luaL_checknumber(L, 2);
    luaL_argcheck(L, df > 0 && df < 1e9, 2, "the degrees of freedom are out of range");
    bind_begin(L, NULL, 1); /* turns off GSL's aborting error handler */
    lua_pushnumber(L, isnan(x) ? x : x > 1e12 ? 0 : gsl_cdf_chisq_Q(x, df));
    return 1;
}

const luaL_Reg bind_distributions[] = {
    {"normal_cdf", normal_cdf}, {"normal_quantile", normal_quantile}, {"chi2_tail", chi2_tail}, {NULL, NULL}};
