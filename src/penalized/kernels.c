/* Four columns go through a loop together, so that the vector that they share is loaded once. */
#include "penalized/kernels.h"

#include "base/simd.h"

PL_INLINE size_t capped(size_t j, size_t count) {
    return j < count ? j : count - 1;
}

PL_VECTORIZED void pl_dots(size_t length, size_t count, const double *const *columns, const double *vector,
                           double *products) {
    for (size_t j = 0; j < count; j += 4) {
        size_t j1 = capped(j + 1, count), j2 = capped(j + 2, count), j3 = capped(j + 3, count);
        const double *a = columns[j], *b = columns[j1], *c = columns[j2], *d = columns[j3];
        double sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;
#pragma omp simd reduction(+ : sum_a, sum_b, sum_c, sum_d)
        for (size_t i = 0; i < pl_whole_lines(length); i++) {
            sum_a += a[i] * vector[i];
            sum_b += b[i] * vector[i];
            sum_c += c[i] * vector[i];
            sum_d += d[i] * vector[i];
        }
        products[j] = sum_a, products[j1] = sum_b, products[j2] = sum_c, products[j3] = sum_d;
    }
}

PL_VECTORIZED void pl_add_columns(size_t length, size_t count, const double *const *columns, const double *weights,
                                  double *sum) {
    for (size_t j = 0; j < count; j += 4) {
        const double *a = columns[j], *b = columns[capped(j + 1, count)];
        const double *c = columns[capped(j + 2, count)], *d = columns[capped(j + 3, count)];
        double by_a = weights[j], by_b = j + 1 < count ? weights[j + 1] : 0;
        double by_c = j + 2 < count ? weights[j + 2] : 0, by_d = j + 3 < count ? weights[j + 3] : 0;
#pragma omp simd
        for (size_t i = 0; i < pl_whole_lines(length); i++)
            sum[i] = sum[i] + by_a * a[i] + by_b * b[i] + by_c * c[i] + by_d * d[i];
    }
}

PL_VECTORIZED void pl_add_symmetric(size_t order, double *const *rows, const double *a, const double *b) {
    for (size_t j = 0; j < order; j++) {
        double *row = rows[j], by_b = a[j], by_a = b[j];
#pragma omp simd
        for (size_t i = 0; i < pl_whole_lines(order); i++)
            row[i] = row[i] + by_b * b[i] + by_a * a[i];
    }
}
