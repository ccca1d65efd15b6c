/* The active set: the coefficients that may be non-zero, each confined to one sign, where the objective is smooth.
 * It keeps their derivatives and inverse Hessian in step as they come and go. */
#ifndef PLATEAU_ACTIVE_H
#define PLATEAU_ACTIVE_H

#include "solve/inverse.h"
#include "solve/penalty.h"
#include "solve/terms.h"

typedef struct {
    const pl_penalized_job *job;
    pl_terms *terms;
    pl_family *family;
    double lambda[PL_PARTS];

    size_t count;
    pl_term **term;
    double *sign;       /* 0 for a coefficient that may cross zero */
    double *gradient;   /* of the objective; zero beyond the count */
    pl_inverse inverse; /* lags behind the count between pl_active_add and pl_active_border or pl_active_renew */

    pl_predictors curved;
    const double **columns; /* scratch, with room for every term */
    double *numbers, *entries;
} pl_active;

/* Returns false without memory. */
bool pl_active_open(pl_active *active, const pl_penalized_job *job, pl_terms *terms, pl_family *family);

/* Returns false without memory. */
bool pl_active_add(pl_active *active, pl_term *term, double sign);

/* The last term takes its place. */
void pl_active_remove(pl_active *active, size_t place);

/* products[j] = the j-th term's column . its part of the vectors, over n. */
void pl_active_project(pl_active *active, size_t count, pl_term *const *terms, pl_predictors vectors, double *products);

/* The change in the predictors from a change in the active coefficients. */
void pl_active_predict(pl_active *active, const double *change, pl_predictors predictors);

/* All that a term adds to the objective besides the likelihood, as a function of its value on the side of `sign`.
 * The values of the active terms add up to the whole penalty. */
pl_taylor pl_active_penalty(const pl_active *active, const pl_term *term, double sign);

/* Extends the inverse Hessian to the terms added since it was last whole. */
void pl_active_border(pl_active *active);

/* Computes the inverse Hessian afresh, or that of the nearest curvature that is positive definite. */
pl_status pl_active_renew(pl_active *active, pl_context *context, double done);

#endif
