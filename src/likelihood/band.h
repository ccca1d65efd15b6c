/* A baseline as the fused likelihood takes it. Row i has u = fixed[i] + (Z theta)[i] + its risk, an event has the log
 * hazard u + terms in theta alone, and in theta the log-likelihood has a tridiagonal Hessian. Vectors are padded. */
#ifndef PLATEAU_BAND_H
#define PLATEAU_BAND_H

#include "likelihood/tridiagonal.h"
#include "plateau/outcome.h"

typedef struct pl_band pl_band;

struct pl_band {
    size_t size;        /* of theta */
    const double *jump; /* the times at which a step function rises, or NULL */

    /* u = fixed + Z theta + risk, or Z theta alone if risk is NULL */
    void (*expand)(const pl_band *self, const double *theta, const double *risk, double *u);
    /* sums = Z' rows */
    void (*collect)(const pl_band *self, const double *rows, double *sums);
    /* Adds the terms in theta alone to the rows' values, and returns what belongs to no row: -infinity if theta is
     * impossible. */
    double (*add_own_terms)(const pl_band *self, const double *theta, double *value);
    void (*add_own_score)(const pl_band *self, const double *theta, double *score);
    /* information = Z' diag(curvature) Z less those terms' second derivatives. */
    void (*inform)(const pl_band *self, const double *theta, const double *curvature, pl_tridiagonal information);
    /* EM's theta, from each row's chance of being susceptible. NULL if the last theta is as good a start. */
    void (*guess)(const pl_band *self, const double *susceptible, const double *risk, double *theta);
};

#endif
