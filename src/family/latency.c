#include "plateau/latency.h"

#include "base/simd.h"
#include "family/gengamma.h"

#include <string.h>

PL_VECTORIZED static void weibull_survival(size_t n, const double *u, double q, pl_log_terms terms) {
    (void)q;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double hazard = exp(u[i] < 300 ? u[i] : 300); /* its square must stay finite */
        terms.value[i] = terms.slope[i] = terms.curvature[i] = -hazard;
    }
}

static void weibull_density(size_t n, const double *u, double q, pl_log_terms terms) {
    weibull_survival(n, u, q, terms);
    for (size_t i = 0; i < n; i++) {
        terms.value[i] += u[i];
        terms.slope[i] += 1;
    }
}

PL_VECTORIZED static void logistic_survival(size_t n, const double *u, double q, pl_log_terms terms) {
    (void)q;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double small = exp(-fabs(u[i]));
        terms.value[i] = -(u[i] > 0 ? u[i] : 0) - log1p(small);
        terms.slope[i] = -(u[i] > 0 ? 1 : small) / (1 + small);
        terms.curvature[i] = -small / ((1 + small) * (1 + small));
    }
}

static void logistic_density(size_t n, const double *u, double q, pl_log_terms terms) {
    logistic_survival(n, u, q, terms);
    for (size_t i = 0; i < n; i++) {
        terms.value[i] = u[i] + 2 * terms.value[i];
        terms.slope[i] = 1 + 2 * terms.slope[i];
        terms.curvature[i] *= 2;
    }
}

static const pl_latency WEIBULL = {"weibull", weibull_density, weibull_survival, .unit_shape = false};
static const pl_latency EXPONENTIAL = {"exponential", weibull_density, weibull_survival, .unit_shape = true};
static const pl_latency LOGLOGISTIC = {"loglogistic", logistic_density, logistic_survival, .unit_shape = false};
/* A family without a q is always given q = 0. */
static const pl_latency LOGNORMAL = {"lognormal", pl_gengamma_density, pl_gengamma_survival, .unit_shape = false};
static const pl_latency GENGAMMA = {"gengamma", pl_gengamma_density, pl_gengamma_survival, .special_cases = 2,
                                    .special_case = {{&WEIBULL, 1}, {&LOGNORMAL, 0}}};
static const pl_latency GAMMA = {"gamma",
                                 pl_gamma_density,
                                 pl_gamma_survival,
                                 .unit_shape = true,
                                 .special_cases = 1,
                                 .special_case = {{&EXPONENTIAL, 0}}};

const pl_latency *pl_latency_named(const char *name) {
    static const pl_latency *const all[] = {&WEIBULL, &EXPONENTIAL, &LOGLOGISTIC, &LOGNORMAL, &GENGAMMA, &GAMMA};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (strcmp(all[i]->name, name) == 0)
            return all[i];
    return NULL;
}
