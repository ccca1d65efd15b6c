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
static double log_odds(degrees d, double u) {
    return d.delta * u + d.log_ratio;
}

static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    degrees d = degrees_of(parameter);
    double constant = log(d.delta) - gsl_sf_lnbeta(d.s1, d.s2), total = d.s1 + d.s2;
    for (size_t i = 0; i < n; i++) {
        double y = log_odds(d, u[i]), small = exp(-fabs(y));
        terms.value[i] = constant + (y > 0 ? -d.s2 : d.s1) * y - total * log1p(small);
        terms.first[i] = d.delta * (y > 0 ? d.s1 * small - d.s2 : d.s1 - d.s2 * small) / (1 + small);
        terms.second[i] = -d.delta * d.delta * total * small / ((1 + small) * (1 + small));
    }
}

static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    density(n, u, parameter, terms);
    degrees d = degrees_of(parameter);
    for (size_t i = 0; i < n; i++) {
        double y = log_odds(d, u[i]), value;
        if (terms.value[i] < -600 || fabs(y) > 600) { /* so far out, the tail decays as the density does */
            double tail = terms.value[i] - log(fabs(terms.first[i]));
            value = u[i] > 0 ? tail : log1p(-exp(tail));
        } else if (y < 0 && (u[i] < 0 || y < -30)) {
            value = log1p(-fmin(gsl_sf_beta_inc(d.s1, d.s2, 1 / (1 + exp(-y))), 1 - 1e-16));
        } else {
            value = log(gsl_sf_beta_inc(d.s2, d.s1, 1 / (1 + exp(y))));
        }
        pl_survival_from_density(terms, i, value);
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
