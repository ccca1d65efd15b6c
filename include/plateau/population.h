/* The mortality that patients would have had in the general population, and survival net of it. */
#ifndef PLATEAU_POPULATION_H
#define PLATEAU_POPULATION_H

#include "plateau/survival.h"

/* A hazard holds from its age and year up to the next ones. The first and last of each also serve beyond the table. */
typedef struct {
    size_t sexes, years, ages;
    const double *year, *age; /* increasing */
    const double *hazard;     /* a year, by sex, then year, then age */
} pl_life_table;

/* Patients at time 0. Age and year both run on with time. */
typedef struct {
    pl_life_table table;
    size_t n;
    const double *sex; /* counted from 1 */
    const double *age, *year;
    double years_a_unit; /* of time */
} pl_population;

/* Each row's hazard a unit of time at its own time, and its chance of living until then. */
void pl_expected(const pl_population *population, const double *time, double *hazard, double *survival);

/* Pohar Perme's net survival, in which each row counts by one over its expected survival. The outcome has the
 * population's rows, and no strata or intervals. `hazard` is the cumulative excess hazard. `steady_until` is when
 * one old patient first dominates the weight at risk, after which the estimate is erratic; infinite if none does. */
pl_status pl_net_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, const pl_population *population,
                       pl_curve *curve, double *steady_until);

/* Limits on the log scale, since net survival can exceed 1. */
void pl_net_limits(const pl_curve *curve, double z, double *lower, double *upper);

#endif
