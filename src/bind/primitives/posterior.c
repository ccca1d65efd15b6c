#include "plateau/posterior.h"
#include "bind/bind.h"

static int posterior(lua_State *L) {
    static const char *const PART_NAMES[PL_PARTS] = {"incidence", "latency"};
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    pl_posterior_settings settings = {.copies = bind_size_field(L, 2, "copies", 1),
                                      .exponential = bind_boolean_field(L, 2, "exponential"),
                                      .rounds = bind_size_field(L, 2, "rounds", 0),
                                      .seed = bind_seed_field(L, 2)};
    bind_call *call = bind_begin(L, "Sampling the posterior", bind_threads_field(L, 2));
    pl_problem problem = bind_problem(call, 1);
    size_t ordered;
    bind_field(L, 2, "order");
    settings.order = bind_indices(call, lua_gettop(L), problem.n, &ordered);
    luaL_argcheck(L, ordered == problem.n, 2, "the order must hold every row");
    pl_posterior result[PL_PARTS];
    lua_newtable(L);
    for (int k = 0; k < PL_PARTS; k++) {
        lua_newtable(L);
        result[k].probability = bind_push_vector(L, problem.part[k].candidates.count);
        lua_setfield(L, -2, "probability");
        result[k].effect = bind_push_vector(L, problem.part[k].candidates.count);
        lua_setfield(L, -2, "effect");
        lua_setfield(L, -2, PART_NAMES[k]);
    }
    bind_check(call, pl_sample_posterior(&call->context, &problem, &settings, result));
    return 1;
}

const luaL_Reg bind_posterior[] = {{"posterior", posterior}, {NULL, NULL}};
