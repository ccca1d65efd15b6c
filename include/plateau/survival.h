/* Survival without a model: the Kaplan-Meier curve, the log-rank test, and a simulated test for a plateau.
 * Times are finite, and events are 1 or 0. Someone censored at an event's time is still at risk of that event. */
#ifndef PLATEAU_SURVIVAL_H
#define PLATEAU_SURVIVAL_H

#include "plateau/arena.h"
#include "plateau/context.h"

#include <stdint.h>

/* One entry for each distinct time, of an event or a censoring, in increasing order. */
typedef struct {
    size_t count;
    double *time, *at_risk, *events, *censored;
    double *survival;
    double *greenwood; /* the variance of log(survival); infinite once survival is zero */
} pl_curve;

pl_status pl_kaplan_meier(pl_context *context, pl_arena *arena, size_t n, const double *time, const double *event,
                          pl_curve *curve);

typedef struct {
    double chi2;
    size_t df;                   /* the rank of the variance: groups that never share a risk set add nothing */
    double *observed, *expected; /* events in each group */
} pl_logrank;

/* Each row's group is a number below `groups`. */
pl_status pl_logrank_test(pl_context *context, pl_arena *arena, size_t n, const double *time, const double *event,
                          const size_t *group, size_t groups, pl_logrank *test);

/* The p-value of Maller and Zhou's test: the share of simulated cohorts without cure whose curve ends at least as high
 * as this one, which has a positive count. They fail by a Weibull law, and are censored as the curve's cohort was. */
pl_status pl_plateau_test(pl_context *context, const pl_curve *curve, double shape, double rate, size_t replicates,
                          uint64_t seed, double *p);

#endif
