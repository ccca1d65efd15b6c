#include "plateau/columns.h"

#include "base/simd.h"

#include <string.h>

bool pl_same_columns(pl_columns a, pl_columns b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.column, b.column, a.count * sizeof *a.column) == 0);
}

pl_moments pl_moments_from(double mean, double squares, double count) {
    double sd = count > 1 ? sqrt(squares / (count - 1)) : 0;
    return (pl_moments){mean, sd > 1e-12 * fabs(mean) ? sd : 0};
}

PL_VECTORIZED pl_moments pl_column_moments(size_t n, const double *x) {
    double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i] - x[0];
    double mean = x[0] + sum / (double)n;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < n; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    return pl_moments_from(mean, squares, (double)n);
}
