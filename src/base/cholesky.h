#ifndef PLATEAU_CHOLESKY_H
#define PLATEAU_CHOLESKY_H

#include <lapacke.h>
#include <stdbool.h>
#include <stddef.h>

/* Replaces one triangle, 'L' or 'U', of a symmetric matrix that is stored by column with that of its inverse.
 * Returns false, leaving it useless, unless the matrix is positive definite. */
static inline bool pl_cholesky_invert(char triangle, size_t order, double *matrix, size_t stride) {
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, triangle, (lapack_int)order, matrix, (lapack_int)stride) == 0 &&
           LAPACKE_dpotri_work(LAPACK_COL_MAJOR, triangle, (lapack_int)order, matrix, (lapack_int)stride) == 0;
}

#endif
