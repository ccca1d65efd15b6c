#include "plateau/knockoffs.h"
#include "bind/bind.h"
#include "plateau/conditional.h"
#include "plateau/random.h"

#define SAMPLER "plateau.sampler"
#define DRAWING "plateau.drawing"
#define CONDITIONAL "plateau.conditional"

/* Its user value keeps alive what it refers to: a private list of the columns, or the sampler whose model it shares. */
typedef struct {
    bind_holder holder;
    const pl_sampler *sampler;
    size_t n, p;
} held_sampler;

static const uint64_t *hash_names(bind_call *call, int settings, size_t p) {
    lua_State *L = call->L;
    uint64_t *label = bind_field(L, settings, "names") == LUA_TTABLE ? BIND_NEW(call, uint64_t, p) : NULL;
    for (size_t j = 0; label && j < p; j++) {
        if (lua_rawgeti(L, -1, (lua_Integer)j + 1) != LUA_TSTRING)
            luaL_error(L, "field 'names' must hold a name for each column");
        size_t length;
        const char *name = lua_tolstring(L, -1, &length);
        for (size_t i = 0; i < length; i++)
            label[j] = pl_derive_seed(label[j], (unsigned char)name[i]);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return label;
}

/* Reads the arguments (columns, forced, n, settings). */
static pl_knockoff_data read_data(bind_call *call) {
    size_t n = bind_size(call->L, 3);
    pl_knockoff_data data = {n, bind_columns(call, 1, n), bind_columns(call, 2, n), NULL};
    data.label = hash_names(call, 4, data.columns.count);
    return data;
}

static void set_loss(lua_State *L, const char *name, pl_machine_loss loss) {
    lua_newtable(L);
    bind_set_number(L, "mmd_full", loss.mmd_full);
    bind_set_number(L, "mmd_partial", loss.mmd_partial);
    bind_set_number(L, "moments", loss.moments);
    bind_set_number(L, "sizes", loss.sizes);
    bind_set_number(L, "correlation", loss.correlation);
    lua_setfield(L, -2, name);
}

static void set_untestable(lua_State *L, size_t p, const bool *constant, const bool *duplicate) {
    bind_push_marked(L, p, constant);
    lua_setfield(L, -2, "constant");
    bind_push_marked(L, p, duplicate);
    lua_setfield(L, -2, "duplicates");
}

static void push_facts(lua_State *L, const held_sampler *held) {
    pl_knockoff_facts facts = pl_sampler_facts(held->sampler);
    lua_newtable(L);
    bind_set_integer(L, "factors", facts.factors);
    bind_set_integer(L, "links", facts.links);
    bind_set_number(L, "shrinkage", facts.shrinkage);
    set_untestable(L, held->p, facts.constant, facts.duplicate);
    if (facts.machine) {
        lua_newtable(L);
        bind_set_integer(L, "steps", facts.machine->steps);
        bind_set_integer(L, "held_out", facts.machine->held_out);
        set_loss(L, "before", facts.machine->before);
        set_loss(L, "after", facts.machine->after);
        lua_setfield(L, -2, "machine");
    }
    if (facts.group) {
        bind_push_indices(L, held->p, facts.group);
        lua_setfield(L, -2, "groups");
    }
}

static int knockoff_sampler(lua_State *L) {
    static const char *const kinds[] = {"gaussian", "shrinkage", "copula", "deep", NULL};
    lua_settop(L, 4);
    bind_call *call = bind_begin(L, "Modelling the candidates", bind_threads_field(L, 4));
    pl_knockoff_data data = read_data(call);
    pl_knockoff_settings settings = {.kind = (pl_knockoff_kind)bind_choice_field(L, 4, "knockoffs", kinds),
                                     .copies = bind_size_field(L, 4, "copies", 1),
                                     .group_correlation = bind_number_field(L, 4, "groups", 0),
                                     .seed = bind_seed_field(L, 4)};
    held_sampler *held = bind_push_holder(L, SAMPLER, sizeof *held);
    held->n = data.n;
    held->p = data.columns.count;
    bind_keep_columns(L, 1, held->p);
    bind_check(call, pl_sampler_fit(&call->context, &held->holder.arena, &data, &settings, &held->sampler));
    held->holder.ready = true;
    push_facts(L, held);
    /* The arena holds up to three matrices. */
    bool light = settings.kind == PL_KNOCKOFFS_GAUSSIAN && settings.group_correlation == 0;
    bind_count_as_garbage(L, (double)(held->n + held->p) * 400 + (light ? 0 : 24 * (double)held->n * (double)held->p));
    return 2;
}

static int sampler_with_copies(lua_State *L) {
    lua_settop(L, 2);
    const held_sampler *fitted = bind_check_holder(L, 1, SAMPLER);
    bind_call *call = bind_begin(L, NULL, bind_threads_field(L, 2));
    held_sampler *held = bind_push_holder(L, SAMPLER, sizeof *held);
    held->n = fitted->n;
    held->p = fitted->p;
    size_t copies = bind_size_field(L, 2, "copies", 1);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    bind_check(call,
               pl_sampler_with_copies(&call->context, &held->holder.arena, fitted->sampler, copies, &held->sampler));
    held->holder.ready = true;
    return 1;
}

/* Its user value is its sampler. */
typedef struct {
    bind_holder holder;
    pl_drawing *drawing;
} held_drawing;

static int begin_knockoffs(lua_State *L) {
    lua_settop(L, 2);
    const held_sampler *fitted = bind_check_holder(L, 1, SAMPLER);
    bind_call *call = bind_begin(L, "Drawing knockoffs", bind_threads_field(L, 2));
    uint64_t seed = bind_seed_field(L, 2);
    held_drawing *held = bind_push_holder(L, DRAWING, sizeof *held);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    bind_check(call, pl_sampler_begin(&call->context, &held->holder.arena, fitted->sampler, seed, &held->drawing));
    held->holder.ready = true;
    bind_count_as_garbage(L, sizeof(float) * (double)fitted->n * (double)fitted->p);
    return 1;
}

static int knockoff_copy(lua_State *L) {
    lua_settop(L, 2);
    const held_drawing *held = bind_check_holder(L, 1, DRAWING);
    lua_getiuservalue(L, 1, 1);
    const held_sampler *fitted = bind_check_holder(L, 3, SAMPLER);
    bind_call *call = bind_begin(L, "Drawing knockoffs", bind_threads_field(L, 2));
    size_t copy = bind_size_field(L, 2, "copy", 1) - 1;
    double *const *knockoff;
    if (bind_field(L, 2, "overwrite") == LUA_TNIL) {
        knockoff = bind_push_block(call, fitted->p, fitted->n);
    } else {
        pl_columns former = bind_columns(call, -1, fitted->n);
        luaL_argcheck(L, former.count == fitted->p, 2, "only an earlier copy can be overwritten");
        knockoff = (double *const *)former.column;
    }
    bind_check(call, pl_sampler_copy(&call->context, held->drawing, copy, knockoff));
    return 1;
}

static const size_t *read_groups(bind_call *call, int settings, size_t p) {
    size_t count = p;
    const size_t *group =
        bind_field(call->L, settings, "groups") == LUA_TTABLE ? bind_indices(call, -1, p, &count) : NULL;
    luaL_argcheck(call->L, count == p, settings, "each column needs a group");
    lua_pop(call->L, 1);
    return group;
}

static int diagnose_knockoffs(lua_State *L) {
    lua_settop(L, 5);
    bind_call *call = bind_begin(L, "Checking knockoffs", bind_threads_field(L, 4));
    pl_knockoff_data data = read_data(call);
    pl_columns knockoffs = bind_columns(call, 5, data.n);
    const size_t *group = read_groups(call, 4, data.columns.count);
    uint64_t seed = bind_seed_field(L, 4);
    double *correlation = bind_push_vector(L, data.columns.count);
    pl_swap_test test[PL_SWAP_FEATURES];
    bind_check(call, pl_knockoff_diagnose(&call->context, &data, knockoffs, group, seed, correlation, test));
    lua_newtable(L);
    for (int feature = 0; feature < PL_SWAP_FEATURES; feature++) {
        lua_newtable(L);
        bind_set_integer(L, "compared", test[feature].compared);
        bind_set_integer(L, "higher", test[feature].column_higher);
        bind_set_number(L, "p", test[feature].p_value);
        lua_rawseti(L, -2, feature + 1);
    }
    return 2;
}

typedef struct {
    bind_holder holder;
    const pl_conditional *model;
    size_t n;
} held_conditional;

static int conditional_model(lua_State *L) {
    lua_settop(L, 4);
    bind_call *call = bind_begin(L, "Modelling the candidates", bind_threads_field(L, 4));
    pl_knockoff_data data = read_data(call);
    double correlation = bind_number_field(L, 4, "groups", 1);
    bool copula = bind_boolean_field(L, 4, "copula");
    held_conditional *held = bind_push_holder(L, CONDITIONAL, sizeof *held);
    held->n = data.n;
    bind_check(call, pl_conditional_fit(&call->context, &held->holder.arena, &data, correlation, copula, &held->model));
    held->holder.ready = true;
    pl_conditional_facts facts = pl_conditional_facts_of(held->model);
    lua_newtable(L);
    bind_set_integer(L, "factors", facts.factors);
    bind_set_vector(L, "unexplained", facts.tests, facts.unexplained);
    set_untestable(L, data.columns.count, facts.constant, facts.duplicate);
    bind_push_indices(L, data.columns.count, facts.group);
    lua_setfield(L, -2, "group_of");
    bind_count_as_garbage(L, 2 * sizeof(float) * (double)data.n * (double)facts.tests);
    return 2;
}

static int conditional_scores(lua_State *L) {
    lua_settop(L, 3);
    const held_conditional *held = bind_check_holder(L, 1, CONDITIONAL);
    bind_call *call = bind_begin(L, NULL, 1);
    size_t count;
    const size_t *test = bind_indices(call, 3, pl_conditional_facts_of(held->model).tests, &count);
    pl_columns residuals = bind_columns(call, 2, held->n);
    pl_conditional_score *scores = BIND_NEW(call, pl_conditional_score, residuals.count);
    lua_createtable(L, (int)residuals.count, 0);
    for (size_t k = 0; k < residuals.count; k++) {
        lua_createtable(L, 0, 3);
        scores[k].centre = bind_set_new_vector(L, "centre", count);
        scores[k].spread = bind_set_new_vector(L, "spread", count);
        scores[k].z = bind_set_new_vector(L, "z", count);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    bind_check(call, pl_conditional_scores(&call->context, held->model, residuals, count, test, scores));
    return 1;
}

const luaL_Reg bind_knockoffs[] = {
    {"conditional_model", conditional_model},   {"conditional_scores", conditional_scores},
    {"knockoff_sampler", knockoff_sampler},     {"sampler_with_copies", sampler_with_copies},
    {"begin_knockoffs", begin_knockoffs},       {"knockoff_copy", knockoff_copy},
    {"diagnose_knockoffs", diagnose_knockoffs}, {NULL, NULL}};
