/* Columns in sixteen bits a value. Reading columns is most of a wide solver's work, and these take a quarter. */
#ifndef PLATEAU_PACK_H
#define PLATEAU_PACK_H

#include "base/simd.h"

#include <stdint.h>

/* The farthest that any value lies from the centre, and above zero. */
PL_INLINE double pl_extent(size_t n, const double *x, double centre) {
    double largest = 1e-290;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++)
        largest = fabs(x[i] - centre) > largest ? fabs(x[i] - centre) : largest;
    return largest;
}

/* Rounds x - centre, none of which passes the extent, to the nearest step. Returns what one step stands for. */
PL_INLINE double pl_pack(size_t n, const double *x, double centre, double extent, int16_t *packed) {
    const double steps = INT16_MAX / extent;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double scaled = (x[i] - centre) * steps;
        packed[i] = (int16_t)(int32_t)(scaled + copysign(0.5, scaled));
    }
    return extent / INT16_MAX;
}

#endif
