/* P = (1 - pi)^(1 - S), where eta is the log odds of pi: promotion time with a logit link. */
#include "likelihood/cure.h"

static void relink(pl_chance chance, size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    for (size_t i = 0; i < n; i++) {
        double odds = exp(pl_clamp(eta[i], 300)), causes = log1p(odds), log_causes = log(causes);
        double first = odds / (1 + odds) / causes, second = first * (1 / (1 + odds) - first);
        double value, by_eta, by_s, in_eta, between, in_s;
        pl_cure_promotion.chance[chance](1, &log_causes, log_survival + i,
                                         (pl_derivatives){&value, {{&by_eta, &by_s}}, {&in_eta, &between, &in_s}});
        pl_set_derivatives(out, i, value, by_eta * first, by_s, in_eta * first * first - by_eta * second,
                           between * first, in_s);
    }
}

static void density(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    relink(PL_DENSITY, n, eta, log_survival, out);
}

static void survival(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    relink(PL_SURVIVAL, n, eta, log_survival, out);
}

static void pending(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    relink(PL_PENDING, n, eta, log_survival, out);
}

static double logit(double susceptible) {
    return pl_cure_mixture.link(susceptible);
}

const pl_cure pl_cure_nonmixture = {{density, survival, pending}, logit, .proportional = false};
