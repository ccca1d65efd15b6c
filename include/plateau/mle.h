/* Maximum likelihood for parametric survival models, with or without a cured fraction. */
#ifndef PLATEAU_MLE_H
#define PLATEAU_MLE_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/latency.h"
#include "plateau/problem.h"

/* Only the problem's forced-in columns and the rows that are not held out are used. */
typedef struct {
    pl_problem problem;
    const pl_latency *family;
    bool cure;
} pl_mle_job;

typedef enum {
    PL_MLE_MAXIMUM,   /* the likelihood is at its supremum, which some estimates may reach only at infinity */
    PL_MLE_NO_CURE,   /* it is highest where everyone is susceptible; the other estimates are those without cure */
    PL_MLE_UNBOUNDED, /* it has no supremum: the model can put the event times exactly where they are */
    PL_MLE_STALLED    /* no maximum was reached */
} pl_mle_outcome;

/* Parameters come in this order: the incidence intercept, the incidence columns, log(rate), log(shape), the latency
 * columns and q. They are standardized, so the intercept and the rate hold at the means. After
 * PL_MLE_UNBOUNDED or PL_MLE_STALLED, only `estimated` has meaning, and the covariance is zero. */
typedef struct {
    pl_mle_outcome outcome;
    double loglik;
    double loglik_without_cure; /* of the same latency part alone; NaN if that has no maximum */
    size_t count;
    double *estimate;
    /* False for what the model lacks, for a column that is constant or a combination of earlier ones in its part, and
     * for a q that stopped at PL_MLE_LARGEST_Q. */
    bool *estimated;
    /* count x count, the inverse of the observed information; zero for what was not estimated. A direction in which
     * the likelihood is flat gets a variance of 1e8, so any function of the parameters that the data do not determine
     * has a huge variance, and any other has its right one. */
    double *covariance;
} pl_mle;

enum { PL_MLE_LARGEST_Q = 12 };

/* Fits each job, on threads. Each needs at least one event. The results' arrays lie in the arena. */
pl_status pl_mle_fit(pl_context *context, pl_arena *arena, size_t count, const pl_mle_job *jobs, pl_mle *fits);

#endif
