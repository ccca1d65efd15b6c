/* Everyone is susceptible: P = S. */
#include "likelihood/cure.h"

PL_VECTORIZED static void density(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    (void)eta, (void)log_survival;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        pl_set_derivatives(out, i, 0, 0, 0, 0, 0, 0);
}

PL_VECTORIZED static void survival(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    (void)eta;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        pl_set_derivatives(out, i, log_survival[i], 0, 1, 0, 0, 0);
}

const pl_cure pl_cure_none = {{density, survival, survival}, NULL, .proportional = true};
