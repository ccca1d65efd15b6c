/* Survival without a model: curves, and the tests that compare them.
 * A row is at risk at t if entry < t <= time, so someone censored at an event's time is still at risk of that event.
 * Counts are sums of weights. With weights, or with several events a subject, variances are those of the
 * infinitesimal jackknife over subjects. */
#ifndef PLATEAU_SURVIVAL_H
#define PLATEAU_SURVIVAL_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/outcome.h"

#include <stdint.h>

/* One entry for each distinct time, of an event, a censoring or a late entry, in increasing order. */
typedef struct {
    size_t count;
    double *time, *at_risk, *events, *censored;
    double *estimate; /* survival, or a cause's cumulative incidence */
    double *se;
    double *hazard; /* cumulative, by Nelson and Aalen */
} pl_curve;

/* The chance of no event of any cause, with Greenwood's error. The outcome has no strata. */
pl_status pl_survival_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_curve *curve);

/* Aalen and Johansen's cumulative incidence of a cause, counted from 1. `events` are those of that cause. */
pl_status pl_incidence_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, size_t cause,
                             pl_curve *curve);

/* Limits that lie z standard errors away on the log-log scale. Where the estimate is 0 or 1 they equal it. */
void pl_curve_limits(const pl_curve *curve, double z, double *lower, double *upper);

/* The area under pl_survival_curve from 0 to the horizon. */
pl_status pl_restricted_mean(pl_context *context, pl_arena *arena, const pl_outcome *outcome, double horizon,
                             double *mean, double *se);

/* Turnbull's estimate for events that lie in intervals. Its times are the ends of the intervals in which it falls, and
 * the longest time. `events` and `at_risk` are expected counts, and `se` is NaN. The outcome has no late entry. */
pl_status pl_turnbull_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_curve *curve);

/* Each row's group is a number below `count`. */
typedef struct {
    size_t count;
    const size_t *of_row;
} pl_groups;

typedef struct {
    double chi2;
    size_t df;                   /* the rank of the variance: groups that never share a risk set add nothing */
    double degrees;              /* of freedom of the variance itself; infinite unless it is a jackknife's */
    double *observed, *expected; /* events in each group */
    double *variance;            /* of observed - expected, groups x groups */
} pl_group_test;

/* The log-rank test of the event's own hazard, within strata. */
pl_status pl_hazard_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups,
                         pl_group_test *test);

/* Gray's test of a cause's cumulative incidence, within strata. The outcome has no late entry and no weights. */
pl_status pl_gray_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups, size_t cause,
                       pl_group_test *test);

/* The log-rank test for events in intervals: scores from the pooled Turnbull curve, with their variance under
 * permutation. The outcome has no late entry, weights or strata. */
pl_status pl_interval_test(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_groups groups,
                           pl_group_test *test);

typedef struct {
    const double *survival; /* of a law without cure, at each of the curve's times */
    double late_events;     /* the cohort's count of events as close before its last as follow-up runs after it */
    size_t replicates;
    uint64_t seed;
} pl_plateau_null;

/* The p-values of Maller and Zhou's tests: the shares of simulated cohorts whose curve ends at least as high as this
 * one, and that have as many late events. They are censored as the curve's cohort was, which has no weights or entry.
 */
pl_status pl_plateau_tests(pl_context *context, const pl_curve *curve, const pl_plateau_null *null, double *p_plateau,
                           double *p_late);

typedef struct {
    size_t count;
    const double *at;    /* ascending */
    const double *start; /* each row's time from which they count, or NaN if it is never cut; NULL for 0 */
} pl_cuts;

/* Each piece's row, from 1, the count of the cuts at or before its entry, and its two ends. */
typedef struct {
    double *row, *passed, *entry, *time;
} pl_pieces;

/* Returns how many pieces the rows fall into, and lists them in order unless `pieces` is NULL. */
size_t pl_cut_spells(const pl_outcome *outcome, const pl_cuts *cuts, const pl_pieces *pieces);

#endif
