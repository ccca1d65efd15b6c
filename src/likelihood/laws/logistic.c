/* The standard logistic: u is the log odds of having failed. */
#include "likelihood/law.h"

PL_VECTORIZED static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    (void)parameter;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double small = exp(-fabs(pl_clamp(u[i], PL_LARGEST_EXPONENT)));
        terms.value[i] = -(u[i] > 0 ? u[i] : 0) - log1p(small);
        terms.first[i] = -(u[i] > 0 ? 1 : small) / (1 + small);
        terms.second[i] = -small / ((1 + small) * (1 + small));
    }
}

PL_VECTORIZED static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    survival(n, u, parameter, terms);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        terms.value[i] = u[i] + 2 * terms.value[i];
        terms.first[i] = 1 + 2 * terms.first[i];
        terms.second[i] *= 2;
    }
}

const pl_law pl_law_logistic = {density, survival, .sd = 1.8138};
