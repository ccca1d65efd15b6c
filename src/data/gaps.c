#include "plateau/filters.h"

#include "base/simd.h"

/* Zero times x is zero unless x is missing or infinite. */
PL_VECTORIZED static bool all_finite(size_t n, const double *x) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i] * 0;
    return sum == 0;
}

pl_cell pl_find_gaps(size_t n, pl_columns columns, bool *incomplete) {
    pl_cell infinite = {0};
    for (size_t j = 0; j < columns.count; j++) {
        const double *x = columns.column[j];
        if (all_finite(n, x))
            continue;
        for (size_t i = 0; i < n; i++)
            if (isnan(x[i]))
                incomplete[i] = true;
            else if (isinf(x[i]) && !infinite.found)
                infinite = (pl_cell){true, j, i};
    }
    return infinite;
}
