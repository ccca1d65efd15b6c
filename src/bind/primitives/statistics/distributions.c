/* The distribution functions behind p-values and intervals. */
#include "bind/bind.h"
#include "plateau/contingency.h"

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

static int f_tail(lua_State *L) {
    double x = luaL_checknumber(L, 1), df1 = luaL_checknumber(L, 2), df2 = luaL_checknumber(L, 3);
    luaL_argcheck(L, df1 > 0 && df1 < 1e9 && df2 > 0, 2, "the degrees of freedom are out of range");
    bind_begin(L, NULL, 1);
    /* Beyond this the F distribution is as good as the chi-square, which also serves an infinite df2. */
    bool is_chi2 = df2 > 1e7;
    lua_pushnumber(L, !(x > 0)   ? (isnan(x) ? x : 1)
                      : !is_chi2 ? gsl_cdf_fdist_Q(x, df1, df2)
                      : x > 1e12 ? 0
                                 : gsl_cdf_chisq_Q(x * df1, df1));
    return 1;
}

static int t_quantile(lua_State *L) {
    double p = luaL_checknumber(L, 1), df = luaL_checknumber(L, 2);
    luaL_argcheck(L, p > 0 && p < 1, 1, "a probability must lie between 0 and 1");
    luaL_argcheck(L, df > 0, 2, "the degrees of freedom are out of range");
    bind_begin(L, NULL, 1);
    bool in_cauchy_tail = df == 1 && p < 1e-6; /* where GSL's formula loses the digits of p */
    lua_pushnumber(L, df > 1e7         ? gsl_cdf_ugaussian_Pinv(p)
                      : in_cauchy_tail ? -1 / tan(M_PI * p)
                                       : gsl_cdf_tdist_Pinv(p, df));
    return 1;
}

static int simulate_fisher(lua_State *L) {
    const bind_vector *counts = bind_check_vector(L, 1);
    size_t rows = bind_size(L, 2), draws = bind_size(L, 3);
    luaL_argcheck(L, rows > 0 && rows <= counts->length && counts->length % rows == 0, 2, "the table is not whole");
    luaL_argcheck(L, draws <= 1000000, 3, "too many draws");
    bind_call *call = bind_begin(L, "Fisher's test", 1);
    double p;
    bind_check(call, pl_simulate_fisher(&call->context, rows, counts->length / rows, counts->value, draws, &p));
    lua_pushnumber(L, p);
    return 1;
}

const luaL_Reg bind_distributions[] = {{"normal_cdf", normal_cdf},
                                       {"normal_quantile", normal_quantile},
                                       {"chi2_tail", chi2_tail},
                                       {"f_tail", f_tail},
                                       {"t_quantile", t_quantile},
                                       {"simulate_fisher", simulate_fisher},
                                       {NULL, NULL}};
