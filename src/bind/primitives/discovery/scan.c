/* Genes as normal scores, and all that is computed from them. */
#include "bind/bind.h"
#include "plateau/modules.h"
#include "plateau/transforms.h"

#define GENES "plateau.genes"

/* Its user value is a private list of the columns, which keeps them alive. */
typedef struct {
    bind_holder holder;
    pl_genes genes;
} held_genes;

static const pl_genes *check_genes(lua_State *L, int index) {
    const held_genes *held = bind_check_holder(L, index, GENES);
    return &held->genes;
}

static pl_columns finite_columns(bind_call *call, int index, size_t n) {
    pl_columns columns = bind_columns(call, index, n);
    for (size_t j = 0; j < columns.count; j++)
        luaL_argcheck(call->L, pl_all_finite(n, columns.column[j]), index, "a value is missing or infinite");
    return columns;
}

static int score_genes(lua_State *L) {
    lua_settop(L, 4);
    size_t n = bind_size(L, 3);
    bind_call *call = bind_begin(L, "Ranking the genes", bind_threads_field(L, 4));
    pl_columns columns = finite_columns(call, 1, n), forced = finite_columns(call, 2, n);
    luaL_argcheck(L, columns.count > 0, 1, "there is no gene");
    held_genes *held = bind_push_holder(L, GENES, sizeof *held);
    bind_keep_columns(L, 1, columns.count);
    bind_check(call, pl_genes_prepare(&call->context, &held->holder.arena, n, columns, forced, &held->genes));
    held->holder.ready = true;
    return 1;
}

static int scan(lua_State *L) {
    lua_settop(L, 3);
    const pl_genes *genes = check_genes(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    bind_call *call = bind_begin(L, "Testing the genes", bind_threads_field(L, 3));
    pl_score_test *tests = BIND_NEW(call, pl_score_test, count);
    lua_createtable(L, (int)count, 0);
    for (size_t k = 0; k < count; k++) {
        lua_rawgeti(L, 2, (lua_Integer)k + 1);
        tests[k].residual = bind_values_field(L, -1, "residual", genes->n);
        tests[k].spread = bind_values_field(L, -1, "spread", genes->n);
        luaL_argcheck(L, tests[k].residual, 2, "a test has no residual");
        lua_pop(L, 1);
        lua_createtable(L, 0, 2);
        tests[k].z = bind_set_new_vector(L, "z", genes->count);
        tests[k].square = bind_set_new_vector(L, "square", genes->count);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    bind_check(call, pl_scan(&call->context, genes, count, tests));
    return 1;
}

static int gene_steps(lua_State *L) {
    const pl_genes *genes = check_genes(L, 1);
    bind_push_copy(L, genes->count, genes->step);
    return 1;
}

static int gene_effects(lua_State *L) {
    lua_settop(L, 4);
    const pl_genes *genes = check_genes(L, 1);
    pl_effects_job job = {.outcome = bind_outcome(L, 3), .robust = bind_boolean_field(L, 4, "robust")};
    bind_call *call = bind_begin(L, "Fitting the findings", bind_threads_field(L, 4));
    job.gene = bind_indices(call, 2, genes->count, &job.count);
    job.forced = bind_columns_field(call, 4, "forced", job.outcome.n);
    job.start = bind_values_field(L, 4, "start", job.forced.count);
    job.z = bind_values_field(L, 4, "z", genes->count);
    size_t rows = genes->n;
    if (bind_field(L, 4, "patient") != LUA_TNIL)
        job.patient = bind_indices(call, -1, genes->n, &rows);
    luaL_argcheck(L, job.start && job.z && rows == job.outcome.n, 4, "give a start, z, and each row's patient");
    double *estimate = bind_push_vector(L, job.count), *variance = bind_push_vector(L, job.count);
    bind_check(call, pl_gene_effects(&call->context, genes, &job, estimate, variance));
    return 2;
}

static const pl_gene_set *read_sets(bind_call *call, int index, const pl_genes *genes, size_t *count) {
    lua_State *L = call->L;
    luaL_checktype(L, index, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    pl_gene_set *sets = BIND_NEW(call, pl_gene_set, *count);
    for (size_t s = 0; s < *count; s++) {
        lua_rawgeti(L, index, (lua_Integer)s + 1);
        bind_field(L, -1, "members");
        sets[s].member = bind_indices(call, -1, genes->count, &sets[s].count);
        sets[s].weight = bind_values_field(L, -2, "weights", sets[s].count);
        lua_pop(L, 2);
    }
    return sets;
}

static int set_scores(lua_State *L) {
    lua_settop(L, 3);
    const pl_genes *genes = check_genes(L, 1);
    bind_call *call = bind_begin(L, "Scoring sets of genes", bind_threads_field(L, 3));
    size_t count;
    const pl_gene_set *sets = read_sets(call, 2, genes, &count);
    bind_check(call, pl_set_scores(&call->context, genes, count, sets, bind_push_columns(call, count, genes->n)));
    return 1;
}

static int test_sets(lua_State *L) {
    lua_settop(L, 4);
    const pl_genes *genes = check_genes(L, 1);
    bind_call *call = bind_begin(L, "Testing sets of genes", bind_threads_field(L, 4));
    size_t count;
    const pl_gene_set *sets = read_sets(call, 2, genes, &count);
    pl_columns squares = bind_columns(call, 3, genes->count);
    pl_set_test *tests = BIND_NEW(call, pl_set_test, squares.count);
    pl_columns deviates = bind_columns_field(call, 4, "z", genes->count);
    bool competitive = deviates.count > 0;
    luaL_argcheck(L, !competitive || deviates.count == squares.count, 4, "give a z for each vector of squares");
    lua_createtable(L, (int)squares.count, 0);
    for (size_t k = 0; k < squares.count; k++) {
        lua_createtable(L, 0, 2);
        tests[k].square = squares.column[k];
        tests[k].z = competitive ? deviates.column[k] : NULL;
        tests[k].associated = bind_set_new_vector(L, "associated", count);
        tests[k].stands_out = competitive ? bind_set_new_vector(L, "stands_out", count) : NULL;
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    bind_check(call, pl_test_sets(&call->context, genes, count, sets, squares.count, tests));
    return 1;
}

static int find_modules(lua_State *L) {
    lua_settop(L, 2);
    const pl_genes *genes = check_genes(L, 1);
    bind_call *call = bind_begin(L, "Finding modules", bind_threads_field(L, 2));
    pl_module_search search = {.most = bind_size_field(L, 2, "most", 0),
                               .fewest = bind_size_field(L, 2, "fewest", 0),
                               .least_correlation = bind_number_field(L, 2, "correlation", 0)};
    luaL_argcheck(L, search.fewest > 0 && search.least_correlation > 0, 2, "a module needs genes and a correlation");
    bind_field(L, 2, "hubs");
    search.hubs = bind_indices(call, -1, genes->count, &search.hub_count);
    double *module = bind_push_vector(L, genes->count), *correlation = bind_push_vector(L, genes->count);
    bind_check(call, pl_find_modules(&call->context, genes, search, module, correlation));
    return 2;
}

static int leading_components(lua_State *L) {
    lua_settop(L, 2);
    const pl_genes *genes = check_genes(L, 1);
    size_t count = bind_size(L, 2);
    luaL_argcheck(L, count <= genes->count && count <= genes->n, 2, "there are fewer components");
    bind_call *call = bind_begin(L, "Finding principal components", 1);
    double *const *components = bind_push_columns(call, count, genes->n);
    bind_check(call, pl_leading_components(&call->context, genes, count, components, bind_push_vector(L, count)));
    return 2;
}

const luaL_Reg bind_scan[] = {{"score_genes", score_genes},
                              {"scan", scan},
                              {"gene_steps", gene_steps},
                              {"gene_effects", gene_effects},
                              {"set_scores", set_scores},
                              {"test_sets", test_sets},
                              {"find_modules", find_modules},
                              {"leading_components", leading_components},
                              {NULL, NULL}};
