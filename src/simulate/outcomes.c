#include "plateau/random.h"
#include "plateau/simulate.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* GSL counts in 32 bits. Beyond this mean a Poisson count is within 0.01% of it. */
static const double LARGEST_POISSON_MEAN = 1e9;

/* The log of a Gamma(a, 1) draw, which itself underflows when a is small. */
static double log_gamma_draw(pl_rng *rng, double a) {
    double larger = gsl_ran_gamma(&rng->gsl, a + 1, 1);
    return log(larger) + log(pl_uniform(rng)) / a;
}

/* Returns whether the subject is cured, and otherwise sets the time of the event. */
static bool draw_subject(const pl_outcome_design *design, size_t i, pl_rng *rng, double *time) {
    if (design->times == PL_TIMES_PROMOTION) {
        double mean = exp(design->incidence[i]);
        double causes = mean > LARGEST_POISSON_MEAN ? mean : gsl_ran_poisson(&rng->gsl, mean);
        *time = -log(pl_uniform(rng)) / fmax(causes, 1);
        return causes == 0;
    }
    bool cured = pl_uniform(rng) * (1 + exp(-design->incidence[i])) > 1;
    double q = design->q;
    double error = design->times == PL_TIMES_WEIBULL ? log(-log(pl_uniform(rng)))
                                                     : (2 * log(q) + log_gamma_draw(rng, 1 / (q * q))) / q;
    *time = exp((error - design->latency[i]) / design->shape) / design->rate;
    return cured;
}

pl_status pl_simulate_outcomes(pl_context *context, const pl_outcome_design *design, double *time, double *event,
                               double *cured) {
    double span = design->most_follow_up - design->least_follow_up;
    if (!(design->shape > 0 && design->rate > 0 && design->q >= 1e-3 && design->q <= 1e3 &&
          design->least_follow_up >= 0 && span >= 0 && isfinite(span)))
        return pl_fail(context, PL_BAD_INPUT, "the shape, rate, q or follow-up is out of range");
    for (size_t i = 0; i < design->n; i++) {
        if (!isfinite(design->incidence[i]) || !isfinite(design->latency[i]))
            return pl_fail(context, PL_BAD_INPUT, "the linear predictor of row %zu is not finite", i + 1);
        if (i % 4096 == 0 && pl_progress(context, (double)i / (double)design->n) != PL_OK)
            return PL_CANCELLED;
        pl_rng rng;
        pl_rng_open(&rng, design->seed, i);
        double censored_at = design->least_follow_up + span * pl_uniform(&rng), fails_at;
        cured[i] = draw_subject(design, i, &rng, &fails_at);
        event[i] = cured[i] == 0 && fails_at <= censored_at;
        time[i] = fmax(event[i] != 0 ? fails_at : censored_at, DBL_MIN);
    }
    return PL_OK;
}
