/* The standard normal. */
#include "likelihood/law.h"

#define LOG_ROOT_TWO_PI 0.91893853320467274178

/* Beyond this, erfc nears underflow and the asymptotic series is exact to 1e-12. */
#define FAR 30.0

PL_VECTORIZED static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    (void)parameter;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        terms.value[i] = -u[i] * u[i] / 2 - LOG_ROOT_TWO_PI;
        terms.first[i] = -u[i];
        terms.second[i] = -1;
    }
}

PL_VECTORIZED static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    density(n, u, parameter, terms);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double tail = erfc(fabs(pl_clamp(u[i], FAR)) / M_SQRT2) / 2, r = 1 / (u[i] > FAR ? u[i] * u[i] : 1);
        double over_density = (1 - r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r)))) * sqrt(r);
        double lower = log1p(-tail), upper = log(u[i] > FAR ? over_density : tail);
        pl_survival_from_density(terms, i, u[i] < 0 ? lower : upper + (u[i] > FAR ? terms.value[i] : 0));
    }
}

const pl_law pl_law_normal = {density, survival, .sd = 1};
