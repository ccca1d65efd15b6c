/* The score and the information at a given point. */
#include "plateau/derivatives.h"

#include "bind/bind.h"

static int derivatives(lua_State *L) {
    lua_settop(L, 1);
    luaL_checktype(L, 1, LUA_TTABLE);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_maximum_job job = {.model = bind_model_field(L, 1)};
    bind_field(L, 1, "problem");
    job.problem = bind_problem(call, -1);
    const size_t size = pl_maximum_size(&job);
    job.start = bind_values_field(L, 1, "start", size);
    double *score = bind_push_vector(L, size), *information = bind_push_vector(L, size * size);
    pl_status status = pl_differentiate(&call->context, &call->arena, &job, score, information);
    if (status == PL_NUMERICAL)
        return 0;
    bind_check(call, status);
    return 2;
}

const luaL_Reg bind_derivatives[] = {{"derivatives", derivatives}, {NULL, NULL}};
