/* Survival curves without a model, and the tests on them. */
#include "plateau/survival.h"

#include "bind/bind.h"
#include "plateau/population.h"

#include <math.h>

enum { MOST_GROUPS = 500 };

/* The first argument. These methods take no logarithm, so a time that stands for 0 is 0 again. */
static pl_outcome read_outcome(bind_call *call) {
    pl_outcome outcome = bind_outcome(call->L, 1);
    luaL_argcheck(call->L, outcome.n > 0, 1, "there are no rows");
    double zero = bind_number_field(call->L, 1, "zero", 0);
    if (zero > 0 && !outcome.lower) {
        double *time = BIND_NEW(call, double, outcome.n);
        for (size_t i = 0; i < outcome.n; i++)
            time[i] = outcome.time[i] == zero && !(outcome.entry && outcome.entry[i] > 0) ? 0 : outcome.time[i];
        outcome.time = time;
    }
    return outcome;
}

static pl_curve read_curve(bind_call *call, size_t cause) {
    pl_outcome outcome = read_outcome(call);
    outcome.stratum = NULL;
    pl_curve curve;
    bind_check(call, outcome.lower ? pl_turnbull_curve(&call->context, &call->arena, &outcome, &curve)
                     : cause > 0   ? pl_incidence_curve(&call->context, &call->arena, &outcome, cause, &curve)
                                   : pl_survival_curve(&call->context, &call->arena, &outcome, &curve));
    return curve;
}

static int push_curve(lua_State *L, const pl_curve *curve, double z, bool net) {
    lua_createtable(L, 0, 9);
    bind_set_vector(L, "time", curve->count, curve->time);
    bind_set_vector(L, "at_risk", curve->count, curve->at_risk);
    bind_set_vector(L, "events", curve->count, curve->events);
    bind_set_vector(L, "censored", curve->count, curve->censored);
    bind_set_vector(L, "estimate", curve->count, curve->estimate);
    bind_set_vector(L, "se", curve->count, curve->se);
    bind_set_vector(L, "hazard", curve->count, curve->hazard);
    double *lower = bind_set_new_vector(L, "lower", curve->count);
    (net ? pl_net_limits : pl_curve_limits)(curve, z, lower, bind_set_new_vector(L, "upper", curve->count));
    return 1;
}

static int survival_curve(lua_State *L) {
    lua_settop(L, 3);
    double z = luaL_checknumber(L, 2);
    pl_curve curve = read_curve(bind_begin(L, "Estimating", 1), lua_isnil(L, 3) ? 0 : bind_size(L, 3));
    return push_curve(L, &curve, z, false);
}

static const double *vector_field(lua_State *L, int table, const char *name, size_t *length) {
    bind_field(L, table, name);
    const bind_vector *vector = bind_check_vector(L, -1);
    lua_pop(L, 1);
    *length = vector->length;
    return vector->value;
}

static pl_population read_population(lua_State *L, int index, size_t n) {
    pl_population people = {.n = n,
                            .sex = bind_values_field(L, index, "sex", n),
                            .age = bind_values_field(L, index, "age", n),
                            .year = bind_values_field(L, index, "year", n),
                            .years_a_unit = bind_number_field(L, index, "years_a_unit", 1)};
    pl_life_table *table = &people.table;
    size_t cells;
    table->age = vector_field(L, index, "ages", &table->ages);
    table->year = vector_field(L, index, "years", &table->years);
    table->hazard = vector_field(L, index, "hazards", &cells);
    bool sound = people.sex && people.age && people.year && people.years_a_unit > 0 && isfinite(people.years_a_unit);
    luaL_argcheck(L, sound && table->ages > 0 && table->years > 0, index, "a field is missing or out of range");
    table->sexes = table->ages * table->years > 0 ? cells / (table->ages * table->years) : 0;
    for (size_t i = 0; sound && i < n; i++)
        luaL_argcheck(L, people.sex[i] >= 1 && people.sex[i] <= (double)table->sexes, index, "a sex has no table");
    return people;
}

static int expected(lua_State *L) {
    const bind_vector *time = bind_check_vector(L, 1);
    pl_population people = read_population(L, 2, time->length);
    double *hazard = bind_push_vector(L, people.n);
    pl_expected(&people, time->value, hazard, bind_push_vector(L, people.n));
    return 2;
}

static int net_curve(lua_State *L) {
    lua_settop(L, 3);
    double z = luaL_checknumber(L, 3);
    bind_call *call = bind_begin(L, "Estimating", 1);
    pl_outcome outcome = read_outcome(call);
    outcome.stratum = NULL;
    pl_population people = read_population(L, 2, outcome.n);
    pl_curve curve;
    double steady_until;
    bind_check(call, pl_net_curve(&call->context, &call->arena, &outcome, &people, &curve, &steady_until));
    push_curve(L, &curve, z, true);
    lua_pushnumber(L, steady_until);
    return 2;
}

static int restricted_mean(lua_State *L) {
    lua_settop(L, 2);
    double horizon = luaL_checknumber(L, 2), mean, se;
    bind_call *call = bind_begin(L, NULL, 1);
    pl_outcome outcome = read_outcome(call);
    outcome.stratum = NULL;
    bind_check(call, pl_restricted_mean(&call->context, &call->arena, &outcome, horizon, &mean, &se));
    lua_pushnumber(L, mean);
    lua_pushnumber(L, se);
    return 2;
}

/* The time of the event with this rank, from 1. */
static double event_time(const pl_curve *curve, double rank) {
    size_t k = 0;
    for (double seen = curve->events[0]; seen < rank && k + 1 < curve->count; seen += curve->events[k])
        k++;
    return curve->time[k];
}

static int event_times(lua_State *L) {
    lua_settop(L, 2);
    const bind_vector *time = bind_check_vector(L, 1);
    pl_outcome outcome = {.n = time->length, .time = time->value, .event = bind_values(L, 2, time->length)};
    bind_call *call = bind_begin(L, NULL, 1);
    pl_curve curve;
    bind_check(call, pl_survival_curve(&call->context, &call->arena, &outcome, &curve));
    double events = 0;
    for (size_t k = 0; k < curve.count; k++)
        events += curve.events[k];
    luaL_argcheck(L, events > 0, 2, "there are no events");
    lua_pushnumber(L, (event_time(&curve, ceil(events / 2)) + event_time(&curve, floor(events / 2) + 1)) / 2);
    lua_pushnumber(L, event_time(&curve, events));
    return 2;
}

static int group_test(lua_State *L) {
    lua_settop(L, 4);
    pl_groups groups = {.count = bind_size(L, 3)};
    size_t cause = lua_isnil(L, 4) ? 0 : bind_size(L, 4), n;
    luaL_argcheck(L, groups.count <= MOST_GROUPS, 3, "there are too many groups");
    bind_call *call = bind_begin(L, "Comparing groups", 1);
    pl_outcome outcome = read_outcome(call);
    groups.of_row = bind_indices(call, 2, groups.count, &n);
    luaL_argcheck(L, n == outcome.n, 2, "each row needs one group");
    pl_group_test test;
    bind_check(call, outcome.lower ? pl_interval_test(&call->context, &call->arena, &outcome, groups, &test)
                     : cause > 0   ? pl_gray_test(&call->context, &call->arena, &outcome, groups, cause, &test)
                                   : pl_hazard_test(&call->context, &call->arena, &outcome, groups, &test));
    lua_createtable(L, 0, 5);
    bind_set_number(L, "chi2", test.chi2);
    bind_set_integer(L, "df", test.df);
    bind_set_number(L, "degrees", test.degrees);
    bind_set_vector(L, "observed", groups.count, test.observed);
    bind_set_vector(L, "expected", groups.count, test.expected);
    bind_set_vector(L, "variance", groups.count * groups.count, test.variance);
    return 1;
}

static int plateau_tests(lua_State *L) {
    lua_settop(L, 2);
    pl_plateau_null null = {.late_events = bind_number_field(L, 2, "late_events", 0),
                            .replicates = bind_size_field(L, 2, "replicates", 0),
                            .seed = bind_seed_field(L, 2)};
    bind_call *call = bind_begin(L, "Simulating cohorts without cure", 1);
    pl_outcome outcome = read_outcome(call);
    luaL_argcheck(L, !outcome.entry && !outcome.weight && !outcome.lower, 1, "it must have times and events alone");
    pl_curve curve = read_curve(call, 0);
    null.survival = bind_values_field(L, 2, "survival", curve.count);
    luaL_argcheck(L, null.survival, 2, "it needs the null law's survival");
    double p_plateau, p_late;
    bind_check(call, pl_plateau_tests(&call->context, &curve, &null, &p_plateau, &p_late));
    lua_pushnumber(L, p_plateau);
    lua_pushnumber(L, p_late);
    return 2;
}

static int cut_spells(lua_State *L) {
    lua_settop(L, 4);
    const bind_vector *at = bind_check_vector(L, 2);
    size_t most = bind_size(L, 3);
    pl_outcome outcome = read_outcome(bind_begin(L, NULL, 1));
    pl_cuts cuts = {at->length, at->value, lua_isnil(L, 4) ? NULL : bind_values(L, 4, outcome.n)};
    size_t count = pl_cut_spells(&outcome, &cuts, NULL);
    if (count > most)
        return 0;
    lua_createtable(L, 0, 4);
    pl_pieces pieces = {bind_set_new_vector(L, "row", count), bind_set_new_vector(L, "passed", count),
                        bind_set_new_vector(L, "entry", count), bind_set_new_vector(L, "time", count)};
    pl_cut_spells(&outcome, &cuts, &pieces);
    return 1;
}

const luaL_Reg bind_survival[] = {
    {"survival_curve", survival_curve},   {"net_curve", net_curve},     {"expected", expected},
    {"restricted_mean", restricted_mean}, {"event_times", event_times}, {"group_test", group_test},
    {"plateau_tests", plateau_tests},     {"cut_spells", cut_spells},   {NULL, NULL}};
