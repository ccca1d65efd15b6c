/* The solver's loops over columns. They run on to a multiple of PL_LINE, up to which every vector is padded. */
#ifndef PLATEAU_PENALIZED_KERNELS_H
#define PLATEAU_PENALIZED_KERNELS_H

#include "base/sizes.h"

enum { PL_LINE = 8 }; /* doubles in a cache line, and in the widest vector instruction */

static inline size_t pl_whole_lines(size_t count) {
    return pl_round_up(count, PL_LINE);
}

/* products[j] = columns[j] . vector */
void pl_dots(size_t length, size_t count, const double *const *columns, const double *vector, double *products);

static inline double pl_inner_product(size_t length, const double *a, const double *b) {
    double product;
    pl_dots(length, 1, &a, b, &product);
    return product;
}

/* sum += weights[j] * columns[j], over j */
void pl_add_columns(size_t length, size_t count, const double *const *columns, const double *weights, double *sum);

/* rows[j] += a[j] * b + b[j] * a, for each row of a square */
void pl_add_symmetric(size_t order, double *const *rows, const double *a, const double *b);

#endif
