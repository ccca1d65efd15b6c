/* Reads the data of a fit. */
#include "bind/bind.h"

#include <math.h>

const char *const bind_part_name[PL_PARTS] = {"incidence", "latency"};

static bool is_numbering(const double *values, size_t i) {
    return !values || (values[i] >= 1 && values[i] <= INT32_MAX && values[i] == floor(values[i]));
}

static bool is_amount(const double *values, size_t i) {
    return !values || (values[i] >= 0 && isfinite(values[i]));
}

static void check_row(lua_State *L, const pl_outcome *o, size_t i) {
    double time = o->time[i], entry = o->entry ? o->entry[i] : 0, lower = o->lower ? o->lower[i] : time;
    if (!(time > 0 && isfinite(time)) || (o->event[i] != 0 && o->event[i] != 1))
        luaL_error(L, "times must be positive and finite, and events 0 or 1");
    if (!(entry >= 0 && entry < time && lower >= entry && lower <= time))
        luaL_error(L, "an entry and an interval's start must lie in that order before the time");
    if (!is_amount(o->weight, i) || !is_amount(o->background, i) || !is_amount(o->cause, i))
        luaL_error(L, "weights, background hazards and causes must be finite and not negative");
    if (!is_numbering(o->subject, i) || !is_numbering(o->stratum, i) || !is_numbering(o->history, i))
        luaL_error(L, "subjects, strata and histories must be numbered from 1");
}

pl_outcome bind_outcome(lua_State *L, int index) {
    index = lua_absindex(L, index);
    bind_field(L, index, "time");
    const bind_vector *time = bind_check_vector(L, -1);
    size_t n = time->length;
    bind_field(L, index, "event");
    pl_outcome outcome = {.n = n,
                          .time = time->value,
                          .event = bind_values(L, -1, n),
                          .entry = bind_values_field(L, index, "entry", n),
                          .lower = bind_values_field(L, index, "lower", n),
                          .cause = bind_values_field(L, index, "cause", n),
                          .weight = bind_values_field(L, index, "weight", n),
                          .background = bind_values_field(L, index, "background", n),
                          .subject = bind_values_field(L, index, "subject", n),
                          .stratum = bind_values_field(L, index, "stratum", n),
                          .history = bind_values_field(L, index, "history", n)};
    lua_pop(L, 2);
    for (size_t i = 0; i < n; i++)
        check_row(L, &outcome, i);
    return outcome;
}

static pl_part part_field(bind_call *call, int problem, const char *name, size_t n) {
    pl_part part = {0};
    if (bind_field(call->L, problem, name) != LUA_TNIL) {
        part.forced = bind_columns_field(call, -1, "forced", n);
        part.candidates = bind_columns_field(call, -1, "candidates", n);
    }
    lua_pop(call->L, 1);
    return part;
}

pl_problem bind_problem(bind_call *call, int index) {
    static const char *const criteria[] = {"loglik", "cure_c", "harrell_c", NULL};
    lua_State *L = call->L;
    index = lua_absindex(L, index);
    bind_field(L, index, "outcome");
    pl_problem problem = {.outcome = bind_outcome(L, -1)};
    lua_pop(L, 1);
    size_t n = problem.outcome.n;
    for (int part = 0; part < PL_PARTS; part++)
        problem.part[part] = part_field(call, index, bind_part_name[part], n);
    problem.held_out = bind_values_field(L, index, "held_out", n);
    problem.criterion = (pl_criterion)bind_choice_field(L, index, "criterion", criteria);
    problem.cutoff = bind_number_field(L, index, "cutoff", INFINITY);
    return problem;
}
