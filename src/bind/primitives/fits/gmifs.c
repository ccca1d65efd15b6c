#include "plateau/gmifs.h"
#include "bind/bind.h"

static void set_traces(lua_State *L, const char *name, size_t count, size_t points, double *const *trace) {
    lua_createtable(L, (int)count, 0);
    for (size_t k = 0; k < count; k++) {
        bind_push_copy(L, points, trace[k]);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    lua_setfield(L, -2, name);
}

static void push_part(lua_State *L, const pl_gmifs_path *path, const pl_problem *problem, int part) {
    lua_newtable(L);
    bind_set_vector(L, "moves", path->points, path->move[part]);
    set_traces(L, "forced", problem->part[part].forced.count, path->points, path->forced[part]);
}

static void push_path(lua_State *L, const pl_gmifs_path *path, const pl_problem *problem, const pl_model *model) {
    lua_newtable(L);
    for (int part = 0; part < PL_PARTS; part++) {
        push_part(L, path, problem, part);
        lua_setfield(L, -2, bind_part_name[part]);
    }
    if (pl_model_has_cure(model))
        bind_set_vector(L, "intercept", path->points, path->intercept);
    set_traces(L, "baseline", pl_baseline_size(model), path->points, path->baseline);
    bind_set_vector(L, "loglik", path->points, path->loglik);
    bind_set_vector(L, "parameters", path->points, path->parameters);
    if (path->score)
        bind_set_vector(L, "score", path->points, path->score);
}

static int gmifs(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    pl_gmifs_settings settings = {.steps = bind_size_field(L, 2, "steps", 0),
                                  .epsilon = bind_number_field(L, 2, "epsilon", 0),
                                  .tolerance = bind_number_field(L, 2, "tolerance", 0),
                                  .model = bind_model_field(L, 2)};
    bind_call *call = bind_begin(L, "Fitting", bind_threads_field(L, 2));
    size_t count = lua_rawlen(L, 1);
    pl_problem *problems = BIND_NEW(call, pl_problem, count);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        problems[i] = bind_problem(call, -1);
        lua_pop(L, 1);
    }
    pl_gmifs_path *paths = BIND_NEW(call, pl_gmifs_path, count);
    bind_check(call, pl_gmifs(&call->context, &call->arena, &settings, count, problems, paths));

    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_path(L, &paths[i], &problems[i], &settings.model);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg bind_gmifs[] = {{"gmifs", gmifs}, {NULL, NULL}};
