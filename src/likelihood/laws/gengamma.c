/* Prentice's generalized gamma: u = log(q^2 G) / q for G ~ Gamma(1 / q^2), and standard normal at q = 0. */
#include "base/sizes.h"
#include "likelihood/law.h"

#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sf_gamma.h>

enum { BLOCK = 64 };

/* Below this |q| the incomplete gamma function is slow and noisy, and an expansion about the normal is exact to 1e-11.
 */
static const double NEARLY_NORMAL = 0.02;

/* 2 (e^y - 1 - y) / y^2, which is 1 at y = 0. */
PL_INLINE double bend(double y) {
    double series = 1 + y / 3 * (1 + y / 4 * (1 + y / 5 * (1 + y / 6 * (1 + y / 7))));
    double whole = 2 * (expm1(y < -700 ? -700 : y) - y) / (y * y);
    return fabs(y) < 0.01 ? series : whole;
}

PL_VECTORIZED static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    double q = *parameter, stirling = fabs(q) < 1e-3 ? q * q / 12 : log(gsl_sf_gammastar(1 / (q * q)));
    double constant = -0.5 * log(2 * M_PI) - stirling;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double y = q * u[i] < PL_LARGEST_EXPONENT ? q * u[i] : PL_LARGEST_EXPONENT, half_bend = bend(y) / 2;
        terms.value[i] = constant - u[i] * u[i] * half_bend;
        terms.first[i] = -u[i] * (1 + y * half_bend);
        terms.second[i] = -(1 + y + y * y * half_bend);
    }
}

/* Two terms of Temme's uniform expansion of the incomplete gamma function. */
static double nearly_normal_log_survival(double u, double q) {
    double y = fmin(q * u, PL_LARGEST_EXPONENT), stretch = sqrt(bend(y)), eta = y * stretch, z = u * stretch;
    double first, second;
    if (fabs(eta) < 0.02) {
        first = -1.0 / 3 + eta * (1.0 / 12 + eta * (-2.0 / 135 + eta * (1.0 / 864 + eta / 2835)));
        second = -1.0 / 540 + eta * (-1.0 / 288 + eta / 378);
    } else {
        double r = 1 / expm1(y);
        first = r - 1 / eta;
        second = 1 / (eta * eta * eta) - r * (r * (r + 1) + 1.0 / 12);
    }
    double hazard = z < -37 ? 0 : gsl_sf_hazard(z);
    double normal = z < 30 ? log(erfc(z / M_SQRT2) / 2) : -0.5 * (z * z + log(2 * M_PI)) - log(hazard);
    return normal + log1p(fmax(hazard * q * (first + q * q * second), -1 + 1e-15));
}

/* The logarithm of the upper tail of a gamma variable of shape a, well above its mean. `leading` is that of
 * x^a exp(-x) / Gamma(a). */
static double log_upper_tail(double a, double x, double leading) {
    return leading < -600 ? leading - log(x - a + 1 + (a - 1) / (x - a + 3)) : log(gsl_sf_gamma_inc_Q(a, x));
}

/* Turns the density's terms into the survival's, where u = log(x / a) / q for a gamma variable x of shape a = 1 / q^2.
 * The lower tail's series shares its divisors between the points, so it is summed for all at once. */
PL_VECTORIZED static void integrate_block(size_t n, const double *u, double q, pl_log_terms terms) {
    const double a = 1 / (q * q), log_q = log(fabs(q)), farthest = a + 3 * sqrt(a) + 2;
    double x[BLOCK], near[BLOCK], term[BLOCK], sum[BLOCK], largest = 1;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        x[i] = a * exp(pl_clamp(q * u[i], PL_LARGEST_EXPONENT));
        near[i] = x[i] < farthest ? x[i] : 0;
        term[i] = sum[i] = 1;
    }
    for (int k = 1; largest > 1e-18; k += 2) {
        const double first = 1 / (a + k), second = 1 / (a + k + 1);
        largest = 0;
#pragma omp simd reduction(max : largest)
        for (size_t i = 0; i < n; i++) {
            double next = term[i] > 1e-18 ? term[i] * near[i] * first : 0;
            term[i] = next * near[i] * second;
            sum[i] += next + term[i];
            largest = term[i] > largest ? term[i] : largest;
        }
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double lower = terms.value[i] - log_q + log(sum[i] / a), upper = log1p(-exp(lower < -700 ? -700 : lower));
        sum[i] = q > 0 ? upper : lower;
    }
    for (size_t i = 0; i < n; i++)
        if (!(x[i] < farthest)) {
            double upper = log_upper_tail(a, x[i], terms.value[i] - log_q);
            sum[i] = q > 0 ? upper : log1p(-exp(upper));
        }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        pl_survival_from_density(terms, i, sum[i]);
}

static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    density(n, u, parameter, terms);
    const double q = *parameter;
    for (size_t i = 0; fabs(q) < NEARLY_NORMAL && i < n; i++)
        pl_survival_from_density(terms, i, nearly_normal_log_survival(u[i], q));
    for (size_t i = 0; fabs(q) >= NEARLY_NORMAL && i < n; i += BLOCK)
        integrate_block(pl_smaller(BLOCK, n - i), u + i, q,
                        (pl_log_terms){terms.value + i, terms.first + i, terms.second + i});
}

const pl_law pl_law_gengamma = {density,
                                survival,
                                .sd = 1.2825,
                                .parameters = 1,
                                .parameter = {{"q", 12}},
                                .simpler = {{&pl_law_extreme, {1}}, {&pl_law_normal, {0}}}};
