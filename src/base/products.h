/* Products of 16-bit vectors, the innermost loop of screening. Compilers do not find the instructions for it unaided.
 */
#ifndef PLATEAU_PRODUCTS_H
#define PLATEAU_PRODUCTS_H

#include "base/simd.h"

#include <stddef.h>
#include <stdint.h>

enum { PL_PRODUCTS_AT_ONCE = 8 };

/* product[k] = column list[k] of the matrix times the vector. No element is INT16_MIN, and the length is a multiple of
 * 32. Both list and product run on to a multiple of PL_PRODUCTS_AT_ONCE, the list with any valid columns. */
typedef void pl_products(size_t length, const int16_t *matrix, const int16_t *vector, size_t count,
                         const uint32_t *list, float *product);

/* Sums are in single precision, so a product may be off by this share of the product of the two vectors' norms. */
static inline double pl_products_error(size_t length) {
    return ((double)length / 16 + 8) * 0x1p-23;
}

/* The versions that this processor can run, the fastest first; NULL after the last. */
pl_products *pl_products_version(size_t rank);

#endif
