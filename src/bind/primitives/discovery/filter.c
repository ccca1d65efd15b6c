#include "plateau/filter.h"
#include "bind/bind.h"

static const size_t *indices_field(bind_call *call, int table, const char *name, size_t limit, size_t *count) {
    bind_field(call->L, table, name);
    return bind_indices(call, -1, limit, count);
}

static int column_keys(lua_State *L) {
    lua_settop(L, 2);
    bind_call *call = bind_begin(L, NULL, bind_threads_field(L, 2));
    uint64_t seed = bind_seed_field(L, 2);
    size_t n;
    const size_t *order = bind_order_field(call, 2, &n);
    pl_columns columns = bind_columns(call, 1, n);
    bind_check(call, pl_column_keys(&call->context, n, order, columns, seed, bind_push_vector(L, columns.count)));
    return 1;
}

static int shuffle_copies(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_call *call = bind_begin(L, NULL, 1);
    size_t genes;
    const size_t *unit = bind_indices(call, 2, lua_rawlen(L, 2), &genes);
    pl_columns keys = bind_columns(call, 1, genes);
    luaL_argcheck(L, keys.count > 0, 1, "there are no copies");
    size_t *arranged = BIND_NEW(call, size_t, genes * keys.count);
    bool *undecidable = BIND_NEW(call, bool, genes);
    bind_check(call, pl_shuffle_copies(&call->context, genes, keys, unit, arranged, undecidable));
    for (size_t at = 0; at < genes * keys.count; at++)
        arranged[at] = arranged[at] * genes + at / keys.count;
    bind_push_indices(L, genes * keys.count, arranged);
    bind_push_marked(L, genes, undecidable);
    return 2;
}

static int unshuffle(lua_State *L) {
    lua_settop(L, 3);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_shuffled_weights weights = {.units = bind_size_field(L, 3, "units", 0),
                                   .copies = bind_size_field(L, 3, "copies", 0)};
    size_t ties;
    const size_t *tied = indices_field(call, 3, "undecidable", weights.units, &ties);
    bool *undecidable = BIND_NEW(call, bool, weights.units);
    for (size_t k = 0; k < ties; k++)
        undecidable[tied[k]] = true;
    weights.undecidable = undecidable;
    weights.unit = indices_field(call, 3, "unit_of", weights.units, &weights.genes);
    weights.column = indices_field(call, 3, "columns", weights.genes * weights.copies, &weights.count);
    weights.importance = bind_values(L, 1, weights.count);
    weights.effect = bind_values(L, 2, weights.count);
    pl_evidence evidence;
    evidence.importance = bind_push_vector(L, weights.units * weights.copies);
    evidence.effect = bind_push_vector(L, weights.genes);
    evidence.own = bind_push_vector(L, weights.genes);
    pl_unshuffle(&weights, &evidence);
    return 3;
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
    size_t *leader = BIND_NEW(bind_begin(L, NULL, 1), size_t, units);
    pl_knockoff_statistics(units, knockoffs, importance->value, bind_push_vector(L, units), leader);
    bind_push_indices(L, units, leader);
    return 2;
}

static int knockoff_filter(lua_State *L) {
    lua_settop(L, 3);
    const bind_vector *w = bind_check_vector(L, 1);
    size_t knockoffs = knockoff_count(L);
    const double *misplaced = lua_isnil(L, 3) ? NULL : bind_values(L, 3, w->length);
    bind_call *call = bind_begin(L, NULL, 1);
    bind_check(call, pl_knockoff_filter(&call->context, w->length, knockoffs, w->value, misplaced,
                                        bind_push_vector(L, w->length)));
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

static int averaged_filter(lua_State *L) {
    lua_settop(L, 2);
    luaL_checktype(L, 1, LUA_TTABLE);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_scored_tests scored = {.tests = bind_size_field(L, 2, "tests", 0), .directions = lua_rawlen(L, 1)};
    scored.group = indices_field(call, 2, "group_of", scored.tests, &scored.genes);
    luaL_argcheck(L, scored.genes <= scored.tests, 2, "every gene is a test");
    pl_direction *direction = BIND_NEW(call, pl_direction, scored.directions);
    for (size_t d = 0; d < scored.directions; d++) {
        lua_rawgeti(L, 1, (lua_Integer)d + 1);
        direction[d] = (pl_direction){bind_values_field(L, -1, "centre", scored.tests),
                                      bind_values_field(L, -1, "spread", scored.tests),
                                      bind_values_field(L, -1, "z", scored.tests)};
        luaL_argcheck(L, direction[d].centre && direction[d].spread && direction[d].z, 1, "a score is missing");
        lua_pop(L, 1);
    }
    scored.direction = direction;
    double *w = bind_push_vector(L, scored.tests), *fdr = bind_push_vector(L, scored.tests);
    bind_check(call, pl_averaged_filter(&call->context, &scored, w, fdr));
    return 2;
}

const luaL_Reg bind_filter[] = {{"averaged_filter", averaged_filter},         {"column_keys", column_keys},
                                {"shuffle_copies", shuffle_copies},           {"unshuffle", unshuffle},
                                {"knockoff_statistics", knockoff_statistics}, {"knockoff_filter", knockoff_filter},
                                {"knockoff_evalues", knockoff_evalues},       {NULL, NULL}};
