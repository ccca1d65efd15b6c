#include "plateau/filter.h"
#include "bind/bind.h"

static int fingerprints(lua_State *L) {
    lua_settop(L, 3);
    luaL_checktype(L, 2, LUA_TTABLE);
    uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
    size_t n = lua_rawlen(L, 2);
    luaL_argcheck(L, n > 0, 2, "there are no rows");
    bind_call *call = bind_begin(L, NULL, 1);
    const size_t *order = bind_indices(call, 2, n, &n);
    pl_columns columns = bind_columns(call, 1, n);
    bind_check(call, pl_fingerprints(&call->context, n, columns, order, seed, bind_push_vector(L, columns.count)));
    return 1;
}

static size_t knockoff_count(lua_State *L) {
    size_t knockoffs = bind_size(L, 2);
    luaL_argcheck(L, knockoffs > 0, 2, "there must be a knockoff");
    return knockoffs;
}

static int knockoff_statistics(lua_State *L) {
    const bind_vector *importance = bind_check_vector(L, 1);
    size_t knockoffs = knockoff_count(L), units = importance->length / (knockoffs + 1);
    luaL_argcheck(L, importance->length % (knockoffs + 1) == 0, 1, "every unit must have all its copies");
    pl_knockoff_statistics(units, knockoffs, importance->value, bind_push_vector(L, units));
    return 1;
}

static int knockoff_filter(lua_State *L) {
    const bind_vector *w = bind_check_vector(L, 1);
    size_t knockoffs = knockoff_count(L);
    bind_call *call = bind_begin(L, NULL, 1);
    bind_check(call,
               pl_knockoff_filter(&call->context, w->length, knockoffs, w->value, bind_push_vector(L, w->length)));
    return 1;
}

static int knockoff_evalues(lua_State *L) {
    const bind_vector *w = bind_check_vector(L, 1);
    size_t knockoffs = knockoff_count(L);
    double level = luaL_checknumber(L, 3);
    bind_call *call = bind_begin(L, NULL, 1);
    double *evalue = bind_push_vector(L, w->length);
    bind_check(call, pl_knockoff_evalues(&call->context, w->length, knockoffs, w->value, level, evalue));
    return 1;
}

const luaL_Reg bind_filter[] = {{"fingerprints", fingerprints},
                                {"knockoff_statistics", knockoff_statistics},
                                {"knockoff_filter", knockoff_filter},
                                {"knockoff_evalues", knockoff_evalues},
                                {NULL, NULL}};
