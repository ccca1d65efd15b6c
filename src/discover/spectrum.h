/* The law of a set's sum of squared scores.
 *
 * For a residual that points in a random direction, the sum is a ratio of quadratic forms whose law follows from the
 * eigenvalues of the set's correlation matrix. Nothing is permuted, so small p-values cost nothing and need no seed. */
#ifndef PLATEAU_SPECTRUM_H
#define PLATEAU_SPECTRUM_H

#include "plateau/scan.h"

typedef struct {
    size_t count;      /* of the values, which ascend */
    size_t dimensions; /* of the residual; the eigenvalues that are not listed are zero */
    const float *value;
} pl_spectrum;

/* Of at least one gene. The values lie in the arena. */
pl_status pl_spectrum_of(pl_context *context, pl_arena *arena, const pl_genes *genes, size_t count,
                         const size_t *member, pl_spectrum *found);

/* The chance of so large a sum. */
double pl_spectrum_tail(pl_spectrum s, double sum);

#endif
