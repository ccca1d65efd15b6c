#include "plateau/uncertainty.h"

#include "base/simd.h"

#include <cblas.h>
#include <string.h>

PL_INLINE void add_products(size_t count, size_t columns, const double *a, const double *b, double *sums) {
    for (size_t j = 0; j < columns; j++) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sums[i] += a[j * count + i] * b[j * count + i];
    }
}

PL_VECTORIZED void pl_standard_errors(const pl_uncertainty *uncertainty, size_t count, const double *gradients,
                                      double *work, double *errors) {
    const double NEGLIGIBLE = 1e-12; /* a variance, on a scale where effects are of order one */
    const int rows = (int)count, size = (int)uncertainty->size, flats = (int)uncertainty->flats;
    memset(errors, 0, count * sizeof *errors);
    if (rows == 0 || size == 0)
        return;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, size, size, 1, gradients, rows,
                uncertainty->covariance, size, 0, work, rows);
    add_products(count, uncertainty->size, gradients, work, errors);
    if (flats > 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, flats, size, 1, gradients, rows, uncertainty->flat,
                    size, 0, work, rows);
    for (size_t i = 0; i < count; i++) {
        double open = 0, determined = errors[i] < 0 ? 0 : errors[i];
        for (size_t k = 0; k < uncertainty->flats; k++)
            open += work[k * count + i] * work[k * count + i];
        errors[i] = open > determined + NEGLIGIBLE ? INFINITY : sqrt(determined + open);
    }
}
