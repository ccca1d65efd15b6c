/* Gray's (1988) test that groups have one cumulative incidence of a cause.
 *
 * An event moves the scores at once, and again at every later time through its group's curves. The second effect is a
 * sum over the times still to come, so a first pass finds the whole sum and a second one spends it. */
#include "survival/curves.h"
#include "survival/timeline.h"

#include <string.h>

typedef struct {
    double at_risk, own, other; /* at this slot: the rows at risk, and the events of the cause and of the others */
    double survival, incidence; /* just before it */
    double size;                /* at_risk / survival: how many the group would have at risk if none ever failed */
} group_state;

typedef struct {
    const pl_timeline *line;
    pl_groups groups;
    size_t cause;
    group_state *state;
    double events, size, incidence; /* of all groups together */
    double *to_come;                /* groups x groups: each group's later effect on each score */
    double *effect;
} sweep;

static void count_slot(sweep *at, size_t k) {
    at->events = at->size = 0;
    for (size_t i = at->line->first_row[k]; i < at->line->first_row[k + 1]; i++) {
        size_t cause = pl_cause_of(&at->line->outcome, i);
        group_state *group = &at->state[at->groups.of_row[at->line->row[i]]];
        group->own += cause == at->cause;
        group->other += cause != at->cause && cause > 0;
        at->events += cause == at->cause;
    }
    for (group_state *group = at->state; group < at->state + at->groups.count; group++)
        at->size += group->size = group->at_risk > 0 ? group->at_risk / group->survival : 0;
}

static double survival_after(const group_state *group) {
    return group->survival * (1 - (group->own + group->other) / group->at_risk);
}

static void leave_slot(sweep *at, size_t k) {
    for (group_state *group = at->state; group < at->state + at->groups.count; group++) {
        if (group->at_risk > 0) {
            group->incidence += group->own / group->size;
            group->survival = survival_after(group);
        }
        group->own = group->other = 0;
    }
    for (size_t i = at->line->first_row[k]; i < at->line->first_row[k + 1]; i++)
        at->state[at->groups.of_row[at->line->row[i]]].at_risk--;
}

/* The effect on group g's score of a step in group h's incidence. */
static double direct_effect(const sweep *at, size_t g, size_t h) {
    return at->state[g].size * ((g == h) - at->state[h].size / at->size);
}

static void add_later_effects(sweep *at, double sign) {
    size_t count = at->groups.count;
    double step = at->events / at->size, hazard = step / (1 - at->incidence);
    for (size_t h = 0; h < count && at->events > 0; h++)
        for (size_t g = 0; g < count; g++)
            at->to_come[h * count + g] += sign * hazard * direct_effect(at, g, h);
    at->incidence += step;
}

static void add_scores(const sweep *at, pl_group_test *test) {
    double total = 0;
    for (size_t g = 0; g < at->groups.count; g++)
        total += at->state[g].size * (1 - at->state[g].incidence);
    for (size_t g = 0; g < at->groups.count && at->events > 0; g++) {
        test->observed[g] += at->state[g].own;
        test->expected[g] += at->events * at->state[g].size * (1 - at->state[g].incidence) / total;
    }
}

/* The correction of a variance for events that are tied among so many at risk. */
static double for_ties(double events, double at_risk) {
    return events > 1 ? (at_risk - events) / (at_risk - 1) : 1;
}

static void add_variance(sweep *at, size_t h, pl_group_test *test) {
    size_t count = at->groups.count;
    const group_state *group = &at->state[h];
    const double *later = at->to_come + h * count;
    double left = survival_after(group), ratio = left > 0 ? (1 - at->incidence) / left : 0;
    if (at->events > 0) {
        for (size_t g = 0; g < count; g++)
            at->effect[g] = direct_effect(at, g, h) + (1 - ratio) * later[g];
        double spread = for_ties(at->events, at->size * group->survival) * at->events / (at->size * group->size);
        pl_add_outer(count, spread, at->effect, test->variance);
    }
    if (group->other > 0) {
        double spread = for_ties(group->other, group->at_risk) * group->other / (group->size * group->size);
        pl_add_outer(count, spread * ratio * ratio, later, test->variance);
    }
}

/* The first pass has no test. */
static pl_status pass(pl_context *context, sweep *at, size_t stratum, pl_group_test *test) {
    const pl_timeline *line = at->line;
    size_t first = line->first_slot[stratum], end = line->first_slot[stratum + 1];
    at->incidence = 0;
    for (size_t g = 0; g < at->groups.count; g++)
        at->state[g] = (group_state){.survival = 1};
    for (size_t i = line->first_row[first]; i < line->first_row[end]; i++)
        at->state[at->groups.of_row[line->row[i]]].at_risk++;
    for (size_t k = first; k < end; k++) {
        count_slot(at, k);
        add_later_effects(at, test ? -1 : 1);
        if (test)
            add_scores(at, test);
        for (size_t h = 0; test && h < at->groups.count; h++)
            if (at->state[h].at_risk > 0)
                add_variance(at, h, test);
        leave_slot(at, k);
        if (k % 256 == 0 && pl_progress(context, (double)k / (double)line->slots) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_gray_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups, size_t cause,
                       pl_group_test *test) {
    pl_timeline line;
    size_t cells = groups.count * groups.count;
    sweep at = {.line = &line,
                .groups = groups,
                .cause = cause,
                .state = PL_NEW(arena, group_state, groups.count),
                .to_come = PL_NEW(arena, double, cells),
                .effect = PL_NEW(arena, double, groups.count)};
    *test = pl_new_group_test(arena, groups.count);
    if (arena->failed || !pl_timeline_open(arena, outcome, &line))
        return pl_out_of_memory(context);
    for (size_t s = 0; s < line.strata; s++) {
        memset(at.to_come, 0, cells * sizeof *at.to_come);
        if (pass(context, &at, s, NULL) != PL_OK || pass(context, &at, s, test) != PL_OK)
            return PL_CANCELLED;
    }
    return pl_finish_group_test(context, arena, groups.count, test);
}
