/* The log-rank test. */
#include "survival/curves.h"
#include "survival/timeline.h"

#include <math.h>
#include <string.h>

pl_group_test pl_new_group_test(pl_arena *arena, size_t groups) {
    return (pl_group_test){.degrees = INFINITY,
                           .observed = PL_NEW(arena, double, groups),
                           .expected = PL_NEW(arena, double, groups),
                           .variance = PL_NEW(arena, double, (groups * groups))};
}

/* difference' * variance^- * difference by elimination, which passes over dependent groups. */
pl_status pl_finish_group_test(pl_context *context, pl_arena *arena, size_t groups, pl_group_test *test) {
    double *variance = PL_NEW(arena, double, (groups * groups)), *difference = PL_NEW(arena, double, groups);
    if (arena->failed)
        return pl_out_of_memory(context);
    memcpy(variance, test->variance, groups * groups * sizeof *variance);
    for (size_t g = 0; g < groups; g++)
        difference[g] = test->observed[g] - test->expected[g];
    for (size_t g = 0; g < groups; g++) {
        double pivot = variance[g * groups + g];
        if (!(pivot > 1e-9 * test->variance[g * groups + g] && pivot > 1e-20 * test->expected[g] * test->expected[g]))
            continue;
        test->chi2 += difference[g] * difference[g] / pivot;
        test->df++;
        for (size_t h = g + 1; h < groups; h++) {
            double factor = variance[h * groups + g] / pivot;
            difference[h] -= factor * difference[g];
            for (size_t k = g + 1; k < groups; k++)
                variance[h * groups + k] -= factor * variance[g * groups + k];
        }
    }
    return PL_OK;
}

typedef struct {
    const pl_timeline *line;
    pl_groups groups;
    size_t *present; /* rows at risk in each group, by which an emptied group's weight is set to exactly zero */
    double *at_risk, *share;
    /* For the jackknife alone: the sums so far of the hazard and of share * hazard, and each unit's scores. */
    double hazard, *shared_hazard, *score;
} sweep;

/* A row joins those at risk (sign 1) or leaves them (-1). */
static void move(sweep *at, size_t row, int sign) {
    size_t own = at->groups.of_row[at->line->row[row]], count = at->groups.count;
    double weight = at->line->outcome.weight[row], event = sign < 0 ? at->line->outcome.event[row] : 0;
    at->present[own] += (size_t)sign;
    at->at_risk[own] = at->present[own] > 0 ? at->at_risk[own] + sign * weight : 0;
    for (size_t g = 0; at->line->sampled && g < count; g++)
        at->score[at->line->unit[row] * count + g] +=
            weight * (event * ((g == own) - at->share[g]) + sign * ((g == own) * at->hazard - at->shared_hazard[g]));
}

static void share_events(sweep *at, double events, pl_group_test *test) {
    size_t count = at->groups.count;
    double total = 0;
    for (size_t g = 0; g < count; g++)
        total += at->at_risk[g];
    at->hazard += events / total;
    double spread = at->line->sampled || total <= 1 ? 0 : events * (total - events) / (total - 1);
    for (size_t g = 0; g < count; g++) {
        at->share[g] = at->at_risk[g] / total;
        at->shared_hazard[g] += at->share[g] * events / total;
        test->expected[g] += events * at->share[g];
        test->variance[g * count + g] += spread * at->share[g];
    }
    pl_add_outer(count, -spread, at->share, test->variance);
}

pl_status pl_hazard_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups,
                         pl_group_test *test) {
    pl_timeline line;
    if (!pl_timeline_open(arena, outcome, &line))
        return pl_out_of_memory(context);
    sweep at = {.line = &line,
                .groups = groups,
                .present = PL_NEW(arena, size_t, groups.count),
                .at_risk = PL_NEW(arena, double, groups.count),
                .share = PL_NEW(arena, double, groups.count),
                .shared_hazard = PL_NEW(arena, double, groups.count),
                .score = PL_NEW(arena, double, line.sampled ? line.units *groups.count : 0)};
    *test = pl_new_group_test(arena, groups.count);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t k = 0, arrived = 0; k < line.slots; k++) {
        for (; arrived < outcome->n && line.enter[line.arrival[arrived]] == k; arrived++)
            move(&at, line.arrival[arrived], 1);
        double events = 0;
        for (size_t i = line.first_row[k]; i < line.first_row[k + 1]; i++) {
            events += line.outcome.weight[i] * line.outcome.event[i];
            test->observed[groups.of_row[line.row[i]]] += line.outcome.weight[i] * line.outcome.event[i];
        }
        if (events > 0)
            share_events(&at, events, test);
        for (size_t i = line.first_row[k]; i < line.first_row[k + 1]; i++)
            move(&at, i, -1);
        if (k % 1024 == 0 && pl_progress(context, (double)k / (double)line.slots) != PL_OK)
            return PL_CANCELLED;
    }
    for (size_t unit = 0; line.sampled && unit < line.units; unit++)
        pl_add_outer(groups.count, 1, at.score + unit * groups.count, test->variance);
    for (size_t g = 0; line.sampled && g < groups.count; g++)
        test->degrees = fmin(test->degrees, pl_sandwich_degrees(line.units, at.score + g, groups.count));
    return pl_finish_group_test(context, arena, groups.count, test);
}
