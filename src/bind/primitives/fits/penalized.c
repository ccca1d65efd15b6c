#include "plateau/penalized.h"
#include "bind/bind.h"

/* The vector `name`.`part` of a table, or NULL. */
static const bind_vector *part_vector(lua_State *L, int table, const char *name, int part) {
    const bind_vector *vector = NULL;
    int top = lua_gettop(L);
    if (bind_field(L, table, name) != LUA_TNIL && bind_field(L, top + 1, bind_part_name[part]) != LUA_TNIL)
        vector = bind_check_vector(L, -1);
    lua_settop(L, top);
    return vector;
}

static const pl_penalized_point *read_start(bind_call *call, const pl_problem *problem) {
    lua_State *L = call->L;
    const int table = lua_gettop(L);
    const pl_part *parts = problem->part;
    pl_penalized_point *point = BIND_NEW(call, pl_penalized_point, 1);
    size_t width[PL_PARTS];
    for (int part = 0; part < PL_PARTS; part++)
        width[part] = parts[part].forced.count + parts[part].candidates.count;
    point->coefficient = BIND_NEW(call, pl_coefficient, width[PL_INCIDENCE] + width[PL_LATENCY]);
    point->intercept.value = bind_number_field(L, table, "intercept", 0);
    bind_field(L, table, "coefficients");
    for (int part = 0; part < PL_PARTS; part++) {
        bool listed = bind_field(L, table + 1, bind_part_name[part]) == LUA_TTABLE;
        for (size_t j = 0; listed && j < width[part]; j++) {
            lua_rawgeti(L, -1, (lua_Integer)j + 1);
            if (lua_tonumber(L, -1) != 0)
                point->coefficient[point->count++] = (pl_coefficient){part, j, lua_tonumber(L, -1), false};
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return point;
}

static void read_job(bind_call *call, int table, pl_penalized_job *job) {
    static const char *const penalties[] = {"enet", "mcp", "scad", NULL};
    lua_State *L = call->L;
    *job = (pl_penalized_job){.problem = bind_problem(call, table),
                              .model = bind_model_field(L, table),
                              .penalty = {(pl_penalty_kind)bind_choice_field(L, table, "penalty", penalties),
                                          bind_number_field(L, table, "alpha", 1),
                                          bind_number_field(L, table, "gamma", 3)},
                              .sign_penalty = bind_number_field(L, table, "sign_penalty", 0),
                              .most_candidates = bind_size_field(L, table, "most_candidates", PL_MOST_NONZERO),
                              .most_iterations = bind_size_field(L, table, "most_iterations", 5000),
                              .tolerance = bind_number_field(L, table, "tolerance", 1e-8),
                              .covariance = bind_boolean_field(L, table, "covariance")};
    for (int part = 0; part < PL_PARTS; part++) {
        const bind_vector *weights = part_vector(L, table, "weights", part);
        const bind_vector *lambda = part_vector(L, table, "lambda", part);
        size_t points = lambda ? lambda->length : 0;
        if (weights && weights->length != job->problem.part[part].candidates.count)
            luaL_error(L, "there must be one weight for each candidate");
        if (part > 0 && points != job->points)
            luaL_error(L, "both parts need a lambda at each point");
        job->weight[part] = weights ? weights->value : NULL;
        job->lambda[part] = lambda ? lambda->value : NULL;
        job->points = points;
    }
    job->run_length = bind_size_field(L, table, "run_length", job->points);
    if (bind_field(L, table, "start") != LUA_TNIL)
        job->start = read_start(call, &job->problem);
    lua_pop(L, 1);
}

/* Sets a field to {incidence = {[column] = value}, latency = ...}. */
static void set_by_part(lua_State *L, const char *name, const pl_penalized_point *point, bool only_unidentified) {
    lua_createtable(L, 0, PL_PARTS);
    for (int part = 0; part < PL_PARTS; part++) {
        lua_newtable(L);
        for (const pl_coefficient *c = point->coefficient; c < point->coefficient + point->count; c++)
            if (c->part == part && (only_unidentified ? c->unidentified : c->value != 0)) {
                lua_pushnumber(L, c->value);
                lua_rawseti(L, -2, (lua_Integer)c->column + 1);
            }
        lua_setfield(L, -2, bind_part_name[part]);
    }
    lua_setfield(L, -2, name);
}

static void set_covariance(lua_State *L, const pl_penalized_job *job, const pl_penalized_point *point) {
    size_t order = point->count + pl_model_has_cure(&job->model);
    bind_set_vector(L, "covariance", order * order, point->covariance);
    lua_createtable(L, (int)point->count, 0);
    for (size_t j = 0; j < point->count; j++) {
        lua_createtable(L, 0, 2);
        bind_set_string(L, "part", bind_part_name[point->coefficient[j].part]);
        bind_set_integer(L, "column", point->coefficient[j].column + 1);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    lua_setfield(L, -2, "covered");
}

static void set_estimates(lua_State *L, const pl_penalized_job *job, const pl_penalized_path *path,
                          const pl_penalized_point *point) {
    if (pl_model_has_cure(&job->model))
        bind_set_number(L, "intercept", point->intercept.value);
    set_by_part(L, "coefficients", point, false);
    set_by_part(L, "unidentified", point, true);
    bind_set_vector(L, "baseline", path->baseline_size, point->baseline);
    if (point->covariance)
        set_covariance(L, job, point);
}

static void push_point(lua_State *L, const pl_penalized_job *job, const pl_penalized_path *path,
                       const pl_penalized_point *point, bool details) {
    lua_newtable(L);
    bind_set_boolean(L, "converged", point->converged);
    bind_set_number(L, "loglik", point->loglik);
    bind_set_number(L, "score", point->score);
    bind_set_integer(L, "count", point->count);
    if (details)
        set_estimates(L, job, path, point);
}

static void set_numbers_by_part(lua_State *L, const char *name, const double numbers[PL_PARTS]) {
    lua_createtable(L, 0, PL_PARTS);
    for (int part = 0; part < PL_PARTS; part++)
        bind_set_number(L, bind_part_name[part], numbers[part]);
    lua_setfield(L, -2, name);
}

static void push_path(lua_State *L, const pl_penalized_job *job, const pl_penalized_path *path, bool details) {
    lua_newtable(L);
    if (path->event_time)
        bind_set_vector(L, "event_times", path->baseline_size, path->event_time);
    if (job->points == 0) {
        set_numbers_by_part(L, "largest_lambda", path->largest_lambda);
        set_numbers_by_part(L, "noise", path->noise);
    }
    push_point(L, job, path, &path->null, details);
    lua_setfield(L, -2, "null");
    lua_createtable(L, (int)job->points, 0);
    for (size_t k = 0; k < job->points; k++) {
        if (path->point[k].reached)
            push_point(L, job, path, &path->point[k], details || k + 1 == job->points);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    lua_setfield(L, -2, "points");
}

static int penalized_paths(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    size_t count = lua_rawlen(L, 1);
    bind_call *call = bind_begin(L, "Fitting", bind_threads_field(L, 2));
    pl_penalized_job *jobs = BIND_NEW(call, pl_penalized_job, count);
    pl_penalized_path *paths = BIND_NEW(call, pl_penalized_path, count);
    bool *details = BIND_NEW(call, bool, count);
    for (size_t k = 0; k < count; k++) {
        lua_rawgeti(L, 1, (lua_Integer)k + 1);
        read_job(call, lua_gettop(L), &jobs[k]);
        details[k] = !bind_boolean_field(L, -1, "scores_only");
        lua_pop(L, 1);
    }
    bind_check(call, pl_penalized_paths(&call->context, &call->arena, count, jobs, paths));
    lua_createtable(L, (int)count, 0);
    for (size_t k = 0; k < count; k++) {
        push_path(L, &jobs[k], &paths[k], details[k]);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    return 1;
}

const luaL_Reg bind_penalized[] = {{"penalized_paths", penalized_paths}, {NULL, NULL}};
