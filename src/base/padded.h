/* Work vectors are padded with zeros to a whole number of the widest vector instructions, so their loops have no tails.
 */
#ifndef PLATEAU_PADDED_H
#define PLATEAU_PADDED_H

#include "base/simd.h"

#include <stddef.h>

static inline size_t pl_padded(size_t n) {
    return (n + 31) / 32 * 32;
}

/* Sums over a few hundred rows wait on each addition unless they keep several running totals, which compilers do not.
 */
enum { PL_LANES = 4, PL_TOTALS = 4, PL_STRIDE = PL_LANES * PL_TOTALS };
typedef double pl_lanes __attribute__((vector_size(PL_LANES * sizeof(double)), aligned(8), may_alias));

/* The sum of (a - centre) * b, over a multiple of PL_STRIDE values. */
PL_INLINE double pl_centred_dot(size_t length, const double *a, double centre, const double *b) {
    const pl_lanes *x = (const pl_lanes *)a, *y = (const pl_lanes *)b;
    pl_lanes first = {0}, second = {0}, third = {0}, fourth = {0};
    for (size_t i = 0; i < length / PL_LANES; i += PL_TOTALS) {
        first += (x[i] - centre) * y[i];
        second += (x[i + 1] - centre) * y[i + 1];
        third += (x[i + 2] - centre) * y[i + 2];
        fourth += (x[i + 3] - centre) * y[i + 3];
    }
    pl_lanes sum = (first + second) + (third + fourth);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

PL_INLINE double pl_dot(size_t padded, const double *a, const double *b) {
    return pl_centred_dot(padded, a, 0, b);
}

#endif
