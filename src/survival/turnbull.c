/* Turnbull's estimate for events that lie in intervals, and the log-rank test on it.
 *
 * The estimate has mass only on the innermost intervals, where a left end is followed by a right end. Self-consistency
 * steps alone take thousands of rounds, so each is followed by an iterative convex minorant step (Wellner and Zhan). */
#include "base/sort.h"
#include "survival/curves.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 20000 };

typedef struct {
    const pl_outcome *outcome;
    size_t count;      /* of innermost intervals */
    double *end;       /* each one's right end; infinite for the mass beyond follow-up */
    size_t *from, *to; /* a row holds the innermost intervals from `from` up to, but without, `to` */
    double total;      /* the rows' weight */
    /* Each has count + 1 values. `below` is the mass before each innermost interval. */
    double *below, *trial, *slope, *curvature;
    size_t *block_start;
} estimate;

static double weight_of(const estimate *at, size_t row) {
    return at->outcome->weight ? at->outcome->weight[row] : 1;
}

/* At one time, an exact event's left end comes first, then right ends, and then the open left ends. */
static void find_innermost(estimate *at, pl_keyed *ends) {
    const pl_outcome *outcome = at->outcome;
    size_t n = outcome->n;
    for (size_t i = 0; i < n; i++) {
        bool failed = outcome->event[i] > 0;
        double left = failed && outcome->lower ? outcome->lower[i] : outcome->time[i];
        ends[i] = (pl_keyed){left, failed && left == outcome->time[i] ? i : 2 * n + i};
        ends[n + i] = (pl_keyed){failed ? outcome->time[i] : INFINITY, n + i};
        at->total += weight_of(at, i);
    }
    pl_sort_keyed(2 * n, ends);
    for (size_t m = 0; m < 2 * n; m++) {
        bool right = ends[m].index / n == 1;
        if (right && ends[m - 1].index / n != 1)
            at->end[at->count++] = ends[m].key;
        (right ? at->to : at->from)[ends[m].index % n] = at->count;
    }
}

static double loglik(const estimate *at, const double *below) {
    double sum = 0;
    for (size_t i = 0; i < at->outcome->n; i++)
        sum += weight_of(at, i) > 0 ? weight_of(at, i) * log(below[at->to[i]] - below[at->from[i]]) : 0;
    return sum;
}

/* The derivatives of the log-likelihood in `below`. */
static void differentiate(estimate *at) {
    memset(at->slope, 0, (at->count + 1) * sizeof *at->slope);
    memset(at->curvature, 0, (at->count + 1) * sizeof *at->curvature);
    for (size_t i = 0; i < at->outcome->n; i++) {
        if (weight_of(at, i) == 0)
            continue;
        double chance = at->below[at->to[i]] - at->below[at->from[i]], slope = weight_of(at, i) / chance;
        at->slope[at->to[i]] += slope;
        at->slope[at->from[i]] -= slope;
        at->curvature[at->to[i]] += slope / chance;
        at->curvature[at->from[i]] += slope / chance;
    }
}

/* Returns the largest factor by which a mass grew, which is 1 at the maximum. */
static double self_consistency_step(estimate *at) {
    differentiate(at);
    double factor = 0, largest = 0, before = 0;
    for (size_t j = 0; j < at->count; j++) {
        factor -= at->slope[j] / at->total;
        largest = fmax(largest, factor);
        double mass = at->below[j + 1] - before;
        before = at->below[j + 1];
        at->below[j + 1] = at->below[j] + mass * fmax(factor, 0);
    }
    for (size_t j = 1; j <= at->count; j++)
        at->below[j] /= at->below[at->count];
    return largest;
}

/* A Newton step with a diagonal Hessian, made monotone by pooling adjacent violators. It is kept if it is better. */
static void convex_minorant_step(estimate *at) {
    differentiate(at);
    double *value = at->slope, *weight = at->curvature; /* of the blocks, which never overtake what is read */
    size_t blocks = 0;
    for (size_t j = 1; j < at->count; j++) {
        double pooled = fmax(at->curvature[j], 1e-12 * at->total), mean = at->below[j] + at->slope[j] / pooled;
        size_t start = j;
        for (; blocks > 0 && value[blocks - 1] >= mean; blocks--) {
            mean = (mean * pooled + value[blocks - 1] * weight[blocks - 1]) / (pooled + weight[blocks - 1]);
            pooled += weight[blocks - 1];
            start = at->block_start[blocks - 1];
        }
        value[blocks] = mean;
        weight[blocks] = pooled;
        at->block_start[blocks++] = start;
    }
    at->trial[at->count] = 1;
    for (size_t j = at->count; j-- > 1; blocks -= j == at->block_start[blocks - 1])
        at->trial[j] = fmin(fmax(value[blocks - 1], 0), 1);
    double current = loglik(at, at->below);
    for (int halvings = 0; halvings < 8; halvings++) {
        if (loglik(at, at->trial) >= current - 1e-13 * fabs(current)) {
            memcpy(at->below, at->trial, (at->count + 1) * sizeof *at->below);
            return;
        }
        for (size_t j = 1; j < at->count; j++)
            at->trial[j] = (at->trial[j] + at->below[j]) / 2;
    }
}

static pl_status maximize(pl_context *context, pl_arena *arena, const pl_outcome *outcome, estimate *at) {
    size_t n = outcome->n;
    *at = (estimate){.outcome = outcome,
                     .end = PL_NEW(arena, double, n),
                     .from = PL_NEW(arena, size_t, n),
                     .to = PL_NEW(arena, size_t, n),
                     .below = PL_NEW(arena, double, n + 1),
                     .trial = PL_NEW(arena, double, n + 1),
                     .slope = PL_NEW(arena, double, n + 1),
                     .curvature = PL_NEW(arena, double, n + 1),
                     .block_start = PL_NEW(arena, size_t, n + 1)};
    pl_keyed *ends = PL_NEW(arena, pl_keyed, 2 * n);
    if (arena->failed)
        return pl_out_of_memory(context);
    find_innermost(at, ends);
    for (size_t j = 0; j <= at->count; j++)
        at->below[j] = (double)j / (double)at->count;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        if (self_consistency_step(at) < 1 + 1e-8)
            return PL_OK;
        convex_minorant_step(at);
        if (pl_progress(context, 0) != PL_OK)
            return PL_CANCELLED;
    }
    return pl_fail(context, PL_NUMERICAL, "Turnbull's estimate did not settle in %d rounds", MOST_ROUNDS);
}

pl_status pl_turnbull_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_curve *curve) {
    estimate at;
    pl_status status = maximize(context, arena, outcome, &at);
    if (status != PL_OK)
        return status;
    *curve = pl_new_curve(arena, at.count);
    double *leaving = PL_NEW(arena, double, at.count), *staying = PL_NEW(arena, double, at.count);
    if (arena->failed)
        return pl_out_of_memory(context);
    /* An event is shared among its innermost intervals in proportion to their masses. */
    double longest = 0, density = 0, at_risk = at.total, hazard = 0;
    for (size_t i = 0; i < outcome->n; i++) {
        longest = fmax(longest, outcome->time[i]);
        if (outcome->event[i] == 0) {
            leaving[at.from[i]] += weight_of(&at, i);
        } else if (weight_of(&at, i) > 0) {
            double share = weight_of(&at, i) / (at.below[at.to[i]] - at.below[at.from[i]]);
            staying[at.from[i]] += share;
            if (at.to[i] < at.count)
                staying[at.to[i]] -= share;
        }
    }
    for (size_t j = 0; j < at.count; j++) {
        bool beyond = isinf(at.end[j]);
        density += staying[j];
        curve->time[j] = beyond ? longest : at.end[j];
        curve->at_risk[j] = fmax(at_risk -= beyond ? 0 : leaving[j], 0);
        curve->events[j] = beyond ? 0 : fmax(density, 0) * (at.below[j + 1] - at.below[j]);
        curve->estimate[j] = 1 - at.below[beyond ? j : j + 1];
        curve->hazard[j] = hazard += curve->events[j] > 0 ? curve->events[j] / at_risk : 0;
        curve->se[j] = NAN;
        at_risk -= curve->events[j];
    }
    curve->count -= at.count > 1 && curve->time[at.count - 1] == curve->time[at.count - 2];
    return PL_OK;
}

pl_status pl_interval_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups,
                           pl_group_test *test) {
    estimate at;
    pl_status status = maximize(context, arena, outcome, &at);
    if (status != PL_OK)
        return status;
    *test = pl_new_group_test(arena, groups.count);
    double *size = PL_NEW(arena, double, groups.count), *product = at.trial, hazard = 0, squares = 0;
    if (arena->failed)
        return pl_out_of_memory(context);
    /* Sun's scores, which are the usual ones when times are exact, come from survival times cumulative hazard. */
    for (size_t j = 0; j < at.count; j++) {
        hazard += at.below[j] < 1 ? (at.below[j + 1] - at.below[j]) / (1 - at.below[j]) : 0;
        product[j + 1] = (1 - at.below[j + 1]) * hazard;
    }
    for (size_t i = 0; i < outcome->n; i++) {
        double score = (product[at.to[i]] - product[at.from[i]]) / (at.below[at.to[i]] - at.below[at.from[i]]);
        size[groups.of_row[i]]++;
        test->observed[groups.of_row[i]] += outcome->event[i];
        test->expected[groups.of_row[i]] += outcome->event[i] - score;
        squares += score * score / fmax(at.total - 1, 1);
    }
    for (size_t g = 0; g < groups.count; g++)
        test->variance[g * groups.count + g] = squares * size[g];
    pl_add_outer(groups.count, -squares / at.total, size, test->variance);
    return pl_finish_group_test(context, arena, groups.count, test);
}
