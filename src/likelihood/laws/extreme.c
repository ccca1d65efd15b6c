/* The smallest extreme value: u is the log cumulative hazard, so hazards are proportional. */
#include "likelihood/law.h"

PL_VECTORIZED static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    (void)parameter;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        terms.value[i] = terms.first[i] = terms.second[i] = -exp(pl_clamp(u[i], PL_LARGEST_EXPONENT));
}

PL_VECTORIZED static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    survival(n, u, parameter, terms);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        terms.value[i] += u[i];
        terms.first[i] += 1;
    }
}

const pl_law pl_law_extreme = {density, survival, .sd = 1.2825};
