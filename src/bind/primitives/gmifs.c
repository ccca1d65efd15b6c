#include "plateau/gmifs.h"
#include "bind/bind.h"

static void push_part(lua_State *L, const pl_gmifs_path *path, const pl_problem *problem, int part) {
    lua_newtable(L);
    bind_set_vector(L, "moves", path->points, path->move[part]);
    lua_newtable(L);
    for (size_t c = 0; c < problem->part[part].forced.count; c++) {
        bind_push_copy(L, path->points, path->forced[part][c]);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    lua_setfield(L, -2, "forced");
}

static void push_path(lua_State *L, const pl_gmifs_path *path, const pl_problem *problem, const pl_model *model) {
    lua_newtable(L);
    for (int part = 0; part < PL_PARTS; part++) {
        push_part(L, path, problem, part);
        lua_setfield(L, -2, bind_part_name[part]);
    }
    if (pl_model_has_cure(model))
        bind_set_vector(L, "intercept", path->points, path->intercept);
    lua_newtable(L);
    for (size_t k = 0; k < pl_baseline_size(model); k++) {
        bind_push_copy(L, path->points, path->baseline[k]);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    lua_setfield(L, -2, "baseline");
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
