/* Columns on the scale that solvers work in. */
#ifndef PLATEAU_STANDARDIZE_H
#define PLATEAU_STANDARDIZE_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/problem.h"

/* 1 for each row that is fitted and 0 for one held out, padded; NULL without memory. */
double *pl_training_rows(pl_arena *arena, const pl_problem *problem, double *count);

/* The mean and standard deviation over the training rows, of which there are count. */
pl_moments pl_training_moments(size_t n, const double *x, const double *training, double count);

/* z = (x - mean) / sd in the listed rows, or in the first `count` if there is no list. Zeros for a constant column. */
void pl_standardize(pl_moments moments, const double *x, size_t count, const size_t *rows, double *z);

/* Gram-Schmidt on standardized columns that lie `stride` apart. Each is left with what the earlier ones do not explain,
 * at its former length, or is zeroed and marked as redundant if that is nothing. */
pl_status pl_orthogonalize(pl_context *context, size_t stride, size_t count, double *columns, bool *redundant);

/* The unpenalized columns of a problem: the incidence's intercept and forced-in columns, then the latency's. */
typedef struct {
    size_t n, padded, width[PL_PARTS];
    double *x;       /* padded, and standardized on the training rows */
    bool *redundant; /* constant, or a combination of earlier ones in its part; such a column is zero */
} pl_design;

/* Without cure, the incidence has no width. */
pl_status pl_design_open(pl_context *context, pl_arena *arena, const pl_problem *problem, bool cure, pl_design *design);

#endif
