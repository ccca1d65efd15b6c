/* The active set: the coefficients that may be non-zero, each confined to one sign, where the objective is smooth.
 * It keeps their derivatives and inverse Hessian in step as they come and go. */
#ifndef PLATEAU_ACTIVE_H
#define PLATEAU_ACTIVE_H

#include "base/simd.h"
#include "penalized/inverse.h"
#include "penalized/penalty.h"
#include "penalized/terms.h"
#include "solve/profile.h"

enum { PL_ROWS_AT_ONCE = 4 };     /* of the Hessian */
enum { PL_POLL_CELLS = 1 << 17 }; /* a pass over the columns that reads more is slow enough to poll */

typedef struct {
    const pl_penalized_job *job;
    pl_terms *terms;
    pl_profile *profile;
    double lambda[PL_PARTS];
    double softness; /* of the sign penalty */

    size_t count;
    pl_term **term;
    double *sign;       /* 0 for a coefficient that may cross zero */
    double *gradient;   /* of the objective; zero beyond the count */
    pl_inverse inverse; /* lags behind the count between pl_active_add and pl_active_border or pl_active_renew */

    pl_predictors curved[PL_ROWS_AT_ONCE];
    const double **columns; /* scratch, with room for every term */
    double *numbers;
} pl_active;

/* Returns false without memory. */
bool pl_active_open(pl_active *active, const pl_penalized_job *job, pl_terms *terms, pl_profile *profile);

/* Returns false without memory. */
bool pl_active_add(pl_active *active, pl_term *term, double sign);

/* The last term takes its place. */
void pl_active_remove(pl_active *active, size_t place);

/* products[j] = the j-th term's column . its part of the vectors, over n. */
void pl_active_project(pl_active *active, size_t count, pl_term *const *terms, pl_predictors vectors, double *products);

/* The predictors of the training or the held-out rows, given a value for each active term. */
void pl_active_predict(pl_active *active, const double *values, bool held_out, pl_predictors predictors);

/* Adds the sign penalty, if the term is a candidate. */
pl_taylor pl_active_couple(const pl_active *active, const pl_term *term, double sign, pl_taylor at);

/* All that a term adds to the objective besides the likelihood, as a function of its value on the side of `sign`.
 * The values of the active terms add up to the whole penalty. */
PL_INLINE pl_taylor pl_active_penalty(const pl_active *active, const pl_term *term, double sign) {
    pl_taylor at = pl_penalty_at(&active->job->penalty, active->lambda[term->part] * term->weight, fabs(term->value));
    at.slope *= sign;
    return active->job->sign_penalty > 0 ? pl_active_couple(active, term, sign, at) : at;
}

/* Extends the inverse Hessian to the terms added since it was last whole. */
void pl_active_border(pl_active *active);

/* Computes the inverse Hessian afresh, or that of the nearest curvature that is positive definite. */
pl_status pl_active_renew(pl_active *active, pl_context *context, double done);

#endif
