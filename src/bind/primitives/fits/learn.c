#include "plateau/learn.h"
#include "bind/bind.h"
#include "plateau/trees.h"

static pl_learning read_job(bind_call *call, int table) {
    pl_learning job = {.problem = bind_problem(call, table), .model = bind_model_field(call->L, table)};
    job.problem.held_out = NULL;
    return job;
}

/* Sets a field to a vector of zeros for each part. */
static void set_new_vectors(lua_State *L, const char *name, size_t incidence, size_t latency, double *made[PL_PARTS]) {
    lua_createtable(L, 0, PL_PARTS);
    for (int k = 0; k < PL_PARTS; k++)
        made[k] = bind_set_new_vector(L, bind_part_name[k], k == PL_INCIDENCE ? incidence : latency);
    lua_setfield(L, -2, name);
}

static int fit_around(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_learning job = read_job(call, 1);
    const double *score[PL_PARTS];
    for (int k = 0; k < PL_PARTS; k++)
        score[k] = bind_values_field(L, 2, bind_part_name[k], job.problem.outcome.n);
    pl_offset_fit fit;
    bind_check(call, pl_fit_around(&call->context, &call->arena, &job, score, &fit));
    lua_newtable(L);
    bind_set_number(L, "loglik", fit.loglik);
    if (pl_model_has_cure(&job.model))
        bind_set_number(L, "intercept", fit.intercept);
    bind_set_vector(L, "baseline", fit.baseline_size, fit.baseline);
    if (fit.event_time)
        bind_set_vector(L, "event_times", fit.baseline_size, fit.event_time);
    for (int k = 0; k < PL_PARTS; k++) {
        lua_newtable(L);
        bind_set_vector(L, "forced", job.problem.part[k].forced.count, fit.forced[k]);
        bind_set_number(L, "information", fit.information[k]);
        lua_setfield(L, -2, bind_part_name[k]);
    }
    return 1;
}

static int ridge(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_call *call = bind_begin(L, "Fitting the dense model", bind_threads_field(L, 1));
    pl_learning job = read_job(call, 1);
    size_t priors = lua_rawlen(L, 2), n = job.problem.outcome.n;
    pl_ridge_prior *prior = BIND_NEW(call, pl_ridge_prior, priors);
    for (size_t p = 0; p < priors; p++) {
        lua_rawgeti(L, 2, (lua_Integer)p + 1);
        int top = lua_gettop(L);
        prior[p] = (pl_ridge_prior){bind_number_field(L, top, "latency_share", 0),
                                    bind_number_field(L, top, "correlation", 0)};
        lua_pop(L, 1);
    }
    pl_ridge_fit fit;
    lua_newtable(L);
    set_new_vectors(L, "effect", job.problem.part[PL_INCIDENCE].candidates.count,
                    job.problem.part[PL_LATENCY].candidates.count, fit.effect);
    set_new_vectors(L, "held_out", n, n, fit.held_out);
    bind_check(call, pl_fit_ridge(&call->context, &job, priors, prior, &fit));
    bind_set_number(L, "parameters", fit.parameters);
    bind_set_number(L, "log_bayes_factor", fit.log_bayes_factor);
    return 1;
}

static int imitate(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_call *call = bind_begin(L, "Choosing genes", 1);
    pl_problem problem = bind_problem(call, 1);
    size_t genes = problem.part[PL_INCIDENCE].candidates.count + problem.part[PL_LATENCY].candidates.count;
    pl_imitated part[PL_PARTS];
    for (int k = 0; k < PL_PARTS; k++) {
        size_t count;
        bind_field(L, 2, bind_part_name[k]);
        int table = lua_gettop(L);
        bind_field(L, table, "genes");
        part[k] = (pl_imitated){.gene = bind_indices(call, table + 1, genes, &count),
                                .score = bind_values_field(L, table, "score", problem.outcome.n),
                                .weight = bind_number_field(L, table, "weight", 1)};
        luaL_argcheck(L, part[k].score && count == problem.part[k].candidates.count, 2,
                      "each part needs a score, and a gene for each candidate");
    }
    lua_newtable(L);
    for (int k = 0; k < PL_PARTS; k++)
        part[k].effect = bind_set_new_vector(L, bind_part_name[k], problem.part[k].candidates.count);
    bind_check(call, pl_imitate(&call->context, &problem, genes, bind_size_field(L, 2, "most", 0), part));
    return 1;
}

static int grow_trees(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    pl_tree_settings settings = {.trees = bind_size_field(L, 2, "trees", 0),
                                 .depth = bind_size_field(L, 2, "depth", 0),
                                 .seed = bind_seed_field(L, 2),
                                 .folds = bind_size_field(L, 2, "folds", 0),
                                 .apart = bind_boolean_field(L, 2, "apart")};
    bind_call *call = bind_begin(L, "Growing trees", bind_threads_field(L, 1));
    pl_learning job = read_job(call, 1);
    size_t n = job.problem.outcome.n, dealt = n;
    if (bind_field(L, 2, "fold_of") != LUA_TNIL)
        settings.fold = bind_indices(call, -1, settings.folds, &dealt);
    luaL_argcheck(L, dealt == n && settings.folds <= n, 2, "every row needs a fold");
    pl_grown grown[PL_PARTS];
    bind_check(call, pl_grow_trees(&call->context, &call->arena, &job, &settings, grown));
    lua_newtable(L);
    for (int k = 0; k < PL_PARTS; k++) {
        lua_newtable(L);
        bind_set_vector(L, "gene", grown[k].trees.nodes, grown[k].trees.gene);
        bind_set_vector(L, "value", grown[k].trees.nodes, grown[k].trees.value);
        bind_set_vector(L, "importance", job.problem.part[k].candidates.count, grown[k].importance);
        bind_set_vector(L, "held_out", n, grown[k].held_out);
        bind_set_integer(L, "count", grown[k].count);
        lua_setfield(L, -2, bind_part_name[k]);
    }
    return 1;
}

static int tree_scores(lua_State *L) {
    lua_settop(L, 6);
    const bind_vector *gene = bind_check_vector(L, 1);
    pl_trees trees = {gene->length, gene->value, (double *)bind_values(L, 2, gene->length)};
    size_t n = bind_size(L, 4);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_columns columns = bind_columns(call, 3, n);
    const double *mean = bind_values(L, 5, columns.count), *sd = bind_values(L, 6, columns.count);
    bind_check(call, pl_add_tree_scores(&call->context, trees, n, columns, mean, sd, bind_push_vector(L, n)));
    return 1;
}

const luaL_Reg bind_learn[] = {{"grow_trees", grow_trees}, {"tree_scores", tree_scores},
                               {"imitate", imitate},       {"fit_around", fit_around},
                               {"ridge", ridge},           {NULL, NULL}};
