/* A likelihood in single precision, for the posterior, whose Monte Carlo error is far larger than its rounding. */
#ifndef PLATEAU_SINGLE_H
#define PLATEAU_SINGLE_H

#include "likelihood/likelihood.h"

/* What each row contributes at one value of the predictors. All are padded. */
typedef struct {
    float *predictor[PL_PARTS];
    float *slope[PL_PARTS];
    float *curvature[PL_PARTS]; /* minus the second derivative, or zero if that is negative */
    float *value;
} pl_single_rows;

typedef struct pl_single pl_single;

/* Takes over a likelihood with a smooth baseline. Returns NULL without memory. */
pl_single *pl_single_new(pl_arena *arena, pl_likelihood *likelihood);

/* Sets the theta of the evaluations that follow. */
void pl_single_set(pl_single *self, const double *theta);

/* Fills the rows from their predictors, and returns how far the log-likelihood lies above that of the values `before`,
 * at the same theta. */
double pl_single_evaluate(pl_single *self, const pl_single_rows *rows, const float *before);

typedef struct {
    double value, slope, curvature;
} pl_along;

/* The log-likelihood at the rows' predictors as a function of theta[k], exactly. */
pl_along pl_single_along(pl_single *self, const pl_single_rows *rows, const double *theta, size_t k);

#endif
