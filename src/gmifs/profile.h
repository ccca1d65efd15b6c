/* The Weibull cure likelihood, kept at its maximum over the unpenalized parameters while candidates nudge the
 * predictors.
 *
 * Each part's predictor is its candidates' sum plus a small design matrix times the unpenalized parameters. For
 * incidence that is the log-odds of being susceptible. For latency it is the log cumulative hazard, which is linear in
 * the shape, so the shape is the coefficient of centred log time. */
#ifndef PLATEAU_GMIFS_PROFILE_H
#define PLATEAU_GMIFS_PROFILE_H

#include "plateau/gmifs.h"

typedef struct {
    size_t width;     /* free parameters; the exponential model's shape follows them, fixed at 1 */
    double *design;   /* a constant, the standardized forced-in columns, and for latency log time */
    double *estimate; /* this part's stretch of the parameters */
    double *nudge;    /* the caller's next change to the candidates' sum */
    double *candidates_sum, *predictor;
    double *residual;  /* the first derivative of each training row's log-likelihood; zero in other rows */
    double *curvature; /* minus the second derivative */
} pl_profile_part;

/* Vectors are padded and cover all rows. The incidence part has no width without cure. */
typedef struct {
    size_t padded, size;
    bool cure, exponential;
    double rows, events; /* in training */
    double mean_log_time, training_log_times;
    double *training, *event, *log_time;
    pl_profile_part part[PL_PARTS];
    double *cross_curvature, *susceptible, *event_term;
    double *row_loglik; /* less log(shape / time) for an event */
    double loglik;      /* of the training rows */
    double *parameters, *gradient, *step, *start;
    double *hessian, *inverse;
    int inverse_age;
} pl_profile;

/* Prepares the problem and fits its forced-in columns. */
pl_status pl_profile_open(pl_context *context, pl_arena *arena, const pl_problem *problem,
                          const pl_gmifs_settings *settings, pl_profile *self);

/* Adds each part's nudge to its predictor and maximizes again. Returns false if there is no maximum. */
bool pl_profile_nudge(pl_profile *self);

/* Computes everything from the parameters and the candidates' sums. */
void pl_profile_evaluate(pl_profile *self);

double pl_profile_shape(const pl_profile *self);
double pl_profile_rate(const pl_profile *self);

#endif
