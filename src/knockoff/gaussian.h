/* The two second-order constructions. With precision P, c = 1 + 1 / copies and x a row of standardized residuals, the
 * mean of a row's copies is x + shift, where shift ~ Normal(-S P x, c S - S P S). */
#ifndef PLATEAU_KNOCKOFF_GAUSSIAN_H
#define PLATEAU_KNOCKOFF_GAUSSIAN_H

#include "knockoff/precision.h"

enum { PL_MOST_ROOT_TERMS = 32 };

/* Factors plus a sparse precision. */
typedef struct {
    size_t copies, factors;
    pl_precision precision;
    double *s;
    float *weight; /* sqrt(s / c) */
    size_t terms;
    float root[PL_MOST_ROOT_TERMS]; /* Chebyshev coefficients of sqrt(1 - x) */
} pl_sparse_model;

/* The factors join the layout's basis. */
pl_status pl_sparse_fit(pl_context *context, pl_arena *arena, pl_layout *layout, size_t copies, uint64_t seed,
                        pl_sparse_model *model);

/* Overwrites noise, PL_LANES rows of standard normals, with their shifts at x = 0. Each array has p entries. */
void pl_sparse_colour(const pl_sparse_model *model, pl_lanes *noise, pl_lanes *work[3]);

/* Replaces the n residuals in each of the p columns by their shifts. */
pl_status pl_sparse_shift(pl_context *context, const pl_sparse_model *model, size_t n, uint64_t seed,
                          double *const *column);

#endif
