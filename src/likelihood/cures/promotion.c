/* Promotion time: a Poisson number of latent causes, with mean exp(eta), each of which has the law.
 * P = exp(-exp(eta) (1 - S)). */
#include "likelihood/cure.h"

#define FAR 300.0

PL_VECTORIZED static void survival(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double causes = exp(pl_clamp(eta[i], FAR)), bounded = pl_clamp(log_survival[i], 2 * FAR);
        double hazard = -causes * expm1(bounded), latent = causes * exp(bounded);
        latent = log_survival[i] > -2 * FAR ? latent : 0;
        pl_set_derivatives(out, i, -hazard, -hazard, latent, hazard, -latent, -latent);
    }
}

static void density(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    survival(n, eta, log_survival, out);
    for (size_t i = 0; i < n; i++) {
        out.value[i] += eta[i];
        out.slope.part[PL_INCIDENCE][i] += 1;
    }
}

/* P times the chance 1 - exp(-latent) that a cause is still latent, where log(latent) = eta + log S. */
static void pending(size_t n, const double *eta, const double *log_survival, pl_derivatives out) {
    survival(n, eta, log_survival, out);
    for (size_t i = 0; i < n; i++) {
        double log_latent = eta[i] + log_survival[i], latent = exp(pl_clamp(log_latent, FAR));
        double chance = -expm1(-latent), slope = latent * exp(-latent) / chance;
        out.value[i] += log_latent < -FAR ? log_latent : log(chance);
        for (int part = 0; part < PL_PARTS; part++)
            out.slope.part[part][i] += slope;
        for (int pair = 0; pair < PL_PAIRS; pair++)
            out.curvature[pair][i] += slope * (latent + (slope - 1));
    }
}

static double complementary_log_log(double susceptible) {
    return log(-log1p(-susceptible));
}

const pl_cure pl_cure_promotion = {{density, survival, pending}, complementary_log_log, .proportional = false};
