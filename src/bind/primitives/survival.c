/* Kaplan-Meier curves and the tests on them. */
#include "plateau/survival.h"

#include "bind/bind.h"

#include <math.h>

enum { MOST_GROUPS = 500 };

typedef struct {
    size_t n;
    const double *time, *event;
} outcome;

/* The first two arguments. */
static outcome read_outcome(lua_State *L) {
    const bind_vector *time = bind_check_vector(L, 1);
    outcome read = {time->length, time->value, bind_values(L, 2, time->length)};
    luaL_argcheck(L, read.n > 0, 1, "there are no rows");
    for (size_t i = 0; i < read.n; i++)
        if (!(read.time[i] >= 0 && isfinite(read.time[i])) || (read.event[i] != 0 && read.event[i] != 1))
            luaL_error(L, "times must be finite and not negative, and events 0 or 1");
    return read;
}

static pl_curve read_curve(bind_call *call) {
    outcome read = read_outcome(call->L);
    pl_curve curve;
    bind_check(call, pl_kaplan_meier(&call->context, &call->arena, read.n, read.time, read.event, &curve));
    return curve;
}

static int kaplan_meier(lua_State *L) {
    lua_settop(L, 2);
    pl_curve curve = read_curve(bind_begin(L, NULL, 1));
    lua_createtable(L, 0, 6);
    bind_set_vector(L, "time", curve.count, curve.time);
    bind_set_vector(L, "at_risk", curve.count, curve.at_risk);
    bind_set_vector(L, "events", curve.count, curve.events);
    bind_set_vector(L, "censored", curve.count, curve.censored);
    bind_set_vector(L, "survival", curve.count, curve.survival);
    bind_set_vector(L, "greenwood", curve.count, curve.greenwood);
    return 1;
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
    pl_curve curve = read_curve(bind_begin(L, NULL, 1));
    double events = 0;
    for (size_t k = 0; k < curve.count; k++)
        events += curve.events[k];
    luaL_argcheck(L, events > 0, 2, "there are no events");
    lua_pushnumber(L, (event_time(&curve, ceil(events / 2)) + event_time(&curve, floor(events / 2) + 1)) / 2);
    lua_pushnumber(L, event_time(&curve, events));
    return 2;
}

static int logrank(lua_State *L) {
    lua_settop(L, 4);
    outcome read = read_outcome(L);
    size_t groups = bind_size(L, 4), n;
    luaL_argcheck(L, groups <= MOST_GROUPS, 4, "there are too many groups");
    bind_call *call = bind_begin(L, NULL, 1);
    const size_t *group = bind_indices(call, 3, groups, &n);
    luaL_argcheck(L, n == read.n, 3, "each row needs one group");
    pl_logrank test;
    bind_check(call, pl_logrank_test(&call->context, &call->arena, n, read.time, read.event, group, groups, &test));
    lua_createtable(L, 0, 4);
    bind_set_number(L, "chi2", test.chi2);
    bind_set_integer(L, "df", test.df);
    bind_set_vector(L, "observed", groups, test.observed);
    bind_set_vector(L, "expected", groups, test.expected);
    return 1;
}

static int plateau_test(lua_State *L) {
    lua_settop(L, 3);
    double shape = bind_number_field(L, 3, "shape", 1), rate = bind_number_field(L, 3, "rate", 1), p;
    luaL_argcheck(L, shape > 0 && rate > 0 && isfinite(shape * rate), 3, "shape and rate must be positive");
    size_t replicates = bind_size_field(L, 3, "replicates", 0);
    uint64_t seed = bind_seed_field(L, 3);
    bind_call *call = bind_begin(L, "Simulating cohorts without cure", 1);
    pl_curve curve = read_curve(call);
    bind_check(call, pl_plateau_test(&call->context, &curve, shape, rate, replicates, seed, &p));
    lua_pushnumber(L, p);
    return 1;
}

const luaL_Reg bind_survival[] = {{"kaplan_meier", kaplan_meier},
                                  {"event_times", event_times},
                                  {"logrank", logrank},
                                  {"plateau_test", plateau_test},
                                  {NULL, NULL}};
