/* Maximum likelihood, and the survival functions of its families. */
#include "plateau/mle.h"

#include "bind/bind.h"

#include <math.h>

static const pl_latency *family_named(lua_State *L, const char *name) {
    const pl_latency *family = name ? pl_latency_named(name) : NULL;
    if (!family) {
        luaL_error(L, "there is no latency family '%s'", name);
        __builtin_unreachable();
    }
    return family;
}

static void push_fit(lua_State *L, const pl_mle *fit) {
    static const char *const outcomes[] = {"maximum", "no_cure", "unbounded", "stalled"};
    lua_createtable(L, 0, 6);
    bind_set_string(L, "outcome", outcomes[fit->outcome]);
    bind_set_number(L, "loglik", fit->loglik);
    if (!isnan(fit->loglik_without_cure))
        bind_set_number(L, "loglik_without_cure", fit->loglik_without_cure);
    bind_set_vector(L, "estimate", fit->count, fit->estimate);
    bind_set_vector(L, "covariance", fit->count * fit->count, fit->covariance);
    lua_createtable(L, (int)fit->count, 0);
    for (size_t j = 0; j < fit->count; j++) {
        lua_pushboolean(L, fit->estimated[j]);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    lua_setfield(L, -2, "estimated");
}

static int mle(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    bind_call *call = bind_begin(L, "Maximizing the likelihood", lua_isnil(L, 2) ? 0 : (int)bind_size(L, 2));
    pl_mle_job *jobs = BIND_NEW(call, pl_mle_job, count);
    for (size_t k = 0; k < count; k++) {
        lua_rawgeti(L, 1, (lua_Integer)k + 1);
        jobs[k].family = family_named(L, bind_string_field(L, -1, "family"));
        jobs[k].cure = bind_boolean_field(L, -1, "cure");
        bind_field(L, -1, "problem");
        jobs[k].problem = bind_problem(call, -1);
        lua_pop(L, 2);
    }
    pl_mle *fits = BIND_NEW(call, pl_mle, count);
    bind_check(call, pl_mle_fit(&call->context, &call->arena, count, jobs, fits));
    lua_createtable(L, (int)count, 0);
    for (size_t k = 0; k < count; k++) {
        push_fit(L, &fits[k]);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    return 1;
}

enum { LARGEST_Q = PL_MLE_LARGEST_Q + 1 };

static int largest_q(lua_State *L) {
    lua_pushinteger(L, LARGEST_Q);
    return 1;
}

static int latency_log_survival(lua_State *L) {
    lua_settop(L, 3);
    const pl_latency *family = family_named(L, luaL_checkstring(L, 1));
    double u = luaL_checknumber(L, 2), q = family->special_cases > 0 ? luaL_checknumber(L, 3) : 0;
    luaL_argcheck(L, fabs(q) <= LARGEST_Q, 3, "q is out of range");
    double value = u < 0 ? 0 : -u, slope = 0, curvature;
    if (isfinite(u)) {
        bind_begin(L, NULL, 1);
        family->survival(1, &u, q, (pl_log_terms){&value, &slope, &curvature});
    }
    lua_pushnumber(L, value);
    lua_pushnumber(L, slope);
    return 2;
}

const luaL_Reg bind_mle[] = {
    {"mle", mle}, {"largest_q", largest_q}, {"latency_log_survival", latency_log_survival}, {NULL, NULL}};
