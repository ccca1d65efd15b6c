/* Work vectors are padded with zeros to a whole number of the widest vector instructions, so their loops have no tails.
 */
#ifndef PLATEAU_PADDED_H
#define PLATEAU_PADDED_H

#include "base/simd.h"
#include "base/sizes.h"

static inline size_t pl_padded(size_t n) {
    return pl_round_up(n, 32);
}

/* Sums over a few hundred rows wait on each addition unless they keep several running totals, which compilers do not.
 */
enum { PL_DOUBLES = 4, PL_TOTALS = 4, PL_STRIDE = PL_DOUBLES * PL_TOTALS };
typedef double pl_doubles __attribute__((vector_size(PL_DOUBLES * sizeof(double)), aligned(8), may_alias));

/* The sum of (a - centre) * b, over a multiple of PL_STRIDE values. */
PL_INLINE double pl_centred_dot(size_t length, const double *a, double centre, const double *b) {
    const pl_doubles *x = (const pl_doubles *)a, *y = (const pl_doubles *)b;
    pl_doubles first = {0}, second = {0}, third = {0}, fourth = {0};
    for (size_t i = 0; i < length / PL_DOUBLES; i += PL_TOTALS) {
        first += (x[i] - centre) * y[i];
        second += (x[i + 1] - centre) * y[i + 1];
        third += (x[i + 2] - centre) * y[i + 2];
        fourth += (x[i + 3] - centre) * y[i + 3];
    }
    pl_doubles sum = (first + second) + (third + fourth);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

PL_INLINE double pl_sum(size_t padded, const double *a) {
    const pl_doubles *x = (const pl_doubles *)a;
    pl_doubles first = {0}, second = {0}, third = {0}, fourth = {0};
    for (size_t i = 0; i < padded / PL_DOUBLES; i += PL_TOTALS)
        first += x[i], second += x[i + 1], third += x[i + 2], fourth += x[i + 3];
    pl_doubles sum = (first + second) + (third + fourth);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

PL_INLINE double pl_dot(size_t padded, const double *a, const double *b) {
    return pl_centred_dot(padded, a, 0, b);
}

#endif
