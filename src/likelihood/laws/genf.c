/* Prentice's (1975) generalized F: exp(delta * u) is an F variable with 2 s1 and 2 s2 degrees of freedom, where
 * delta^2 = q^2 + 2p and s1, s2 = 2 / (delta^2 +- q delta). It tends to the generalized gamma as p goes to zero. */
#include "likelihood/law.h"

#include <gsl/gsl_sf_gamma.h>

typedef struct {
    double delta, s1, s2, log_ratio;
} degrees;

static degrees degrees_of(const double *parameter) {
    double q = parameter[0], p = exp(parameter[1]), delta = sqrt(q * q + 2 * p);
    double fewer = 2 / (delta * (delta + fabs(q))), more = (delta + fabs(q)) / (delta * p);
    double s1 = q > 0 ? fewer : more, s2 = q > 0 ? more : fewer;
    return (degrees){delta, s1, s2, log(s1 / s2)};
}

/* The log odds of the beta variable that corresponds to u. */
PL_INLINE double log_odds(degrees d, double u) {
    return d.delta * u + d.log_ratio;
}

PL_VECTORIZED static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    degrees d = degrees_of(parameter);
    double constant = log(d.delta) - gsl_sf_lnbeta(d.s1, d.s2), total = d.s1 + d.s2;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double y = log_odds(d, u[i]), small = exp(-fabs(pl_clamp(y, 700)));
        terms.value[i] = constant + (y > 0 ? -d.s2 : d.s1) * y - total * log1p(small);
        terms.first[i] = d.delta * (y > 0 ? d.s1 * small - d.s2 : d.s1 - d.s2 * small) / (1 + small);
        terms.second[i] = -d.delta * d.delta * total * small / ((1 + small) * (1 + small));
    }
}

/* The incomplete beta ratio at x, over x^a (1 - x)^b / (a B(a, b)): its continued fraction, which converges quickly up
 * to about the mean. GSL's would compute B afresh at every x. */
static double beta_fraction(double a, double b, double x) {
    double denominator = 1 / (1 - (a + b) * x / (a + 1)), numerator = 1, fraction = denominator, change = 0;
    for (int k = 2; k < 4000 && (fabs(change - 1) > 1e-15 || k % 2 == 1); k++) {
        double m = floor(k / 2.0), top = k % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
        double term = top * x / ((a + k - 1) * (a + k));
        denominator = 1 / (1 + term * denominator);
        numerator = 1 + term / numerator;
        fraction *= change = numerator * denominator;
    }
    return fraction;
}

static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    density(n, u, parameter, terms);
    degrees d = degrees_of(parameter);
    double turn = log((d.s1 + 1) / (d.s2 + 1));
    for (size_t i = 0; i < n; i++) {
        double y = log_odds(d, u[i]);
        bool upper = y > turn;
        double a = upper ? d.s2 : d.s1, x = 1 / (1 + exp(fmin(upper ? y : -y, 700)));
        double tail = terms.value[i] + log(beta_fraction(a, upper ? d.s1 : d.s2, x) / (a * d.delta));
        pl_survival_from_density(terms, i, upper ? tail : log1p(-fmin(exp(tail), 1 - 1e-16)));
    }
}

static double steepness(const double *parameter) {
    return degrees_of(parameter).delta;
}

const pl_law pl_law_genf = {density,
                            survival,
                            .sd = 1.2825,
                            .parameters = 2,
                            .parameter = {{"q", 12}, {"log_p", 8}},
                            .simpler = {{&pl_law_normal, {0, 0}}, {&pl_law_gengamma, {0, -8}}},
                            .steepness = steepness};
