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

static double draw_error(const pl_outcome_design *design, pl_rng *rng) {
    double q = design->q;
    switch (design->times) {
    case PL_TIMES_LOGNORMAL:
        return pl_normal(rng);
    case PL_TIMES_LOGLOGISTIC:
        return gsl_ran_logistic(&rng->gsl, 1);
    case PL_TIMES_GENGAMMA:
        return (2 * log(q) + log_gamma_draw(rng, 1 / (q * q))) / q;
    default:
        return log(-log(pl_uniform(rng)));
    }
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
    double error = draw_error(design, rng);
    if (design->times == PL_TIMES_GOMPERTZ)
        *time = log1p(design->shape / design->rate * exp(error - design->latency[i])) / design->shape;
    else
        *time = exp((error - design->latency[i]) / design->shape) / design->rate;
    return cured;
}

/* What is left of the cumulative hazard when the treatment starts is used up at the new pace. */
static double time_with_treatment(const pl_outcome_design *design, double untreated, double start) {
    if (untreated <= start)
        return untreated;
    double spent = pow(start / untreated, design->shape);
    return untreated * pow(spent + (1 - spent) * exp(-design->treatment_effect), 1 / design->shape);
}

static double waiting_time(pl_rng *rng, double hazard) {
    return hazard > 0 ? -log(pl_uniform(rng)) / hazard : INFINITY;
}

static void draw_row(const pl_outcome_design *design, size_t i, const pl_simulated *rows) {
    enum { MOST_TRIES = 1000 }; /* a row that is this unlikely to reach its entry is followed from the start */
    pl_rng rng;
    pl_rng_open(&rng, design->seed, i);
    double followed = design->least_follow_up + (design->most_follow_up - design->least_follow_up) * pl_uniform(&rng);
    double fails_at, competes_at, entry;
    int tries = 0;
    do {
        rows->cured[i] = draw_subject(design, i, &rng, &fails_at);
        rows->treated[i] = waiting_time(&rng, design->treatment);
        fails_at = time_with_treatment(design, fails_at, rows->treated[i]);
        fails_at = fmin(rows->cured[i] != 0 ? INFINITY : fails_at, waiting_time(&rng, design->background));
        competes_at = waiting_time(&rng, design->competing);
        entry = ++tries < MOST_TRIES ? design->latest_entry * pl_uniform(&rng) : 0;
    } while (entry > 0 && fmin(fails_at, competes_at) <= entry);
    double ends_at = fmin(fails_at, competes_at) - entry;
    if (design->visits > 0) {
        followed = design->visits * fmax(floor(followed / design->visits), 1);
        ends_at = design->visits * fmax(ceil(ends_at / design->visits), 1);
    }
    rows->entry[i] = entry;
    rows->event[i] = ends_at > followed ? 0 : competes_at < fails_at ? 2 : 1;
    rows->time[i] = fmax(entry + fmin(ends_at, followed), fmax(nextafter(entry, INFINITY), DBL_MIN));
}

pl_status pl_simulate_outcomes(pl_context *context, const pl_outcome_design *design, const pl_simulated *rows) {
    double span = design->most_follow_up - design->least_follow_up;
    if (!(design->shape > 0 && design->rate > 0 && design->q >= 1e-3 && design->q <= 1e3 &&
          design->least_follow_up >= 0 && span >= 0 && design->latest_entry >= 0 &&
          isfinite(span + design->latest_entry + design->visits + design->treatment_effect)))
        return pl_fail(context, PL_BAD_INPUT, "the shape, rate, q or follow-up is out of range");
    for (size_t i = 0; i < design->n; i++) {
        if (!isfinite(design->incidence[i]) || !isfinite(design->latency[i]))
            return pl_fail(context, PL_BAD_INPUT, "the linear predictor of row %zu is not finite", i + 1);
        if (i % 4096 == 0 && pl_progress(context, (double)i / (double)design->n) != PL_OK)
            return PL_CANCELLED;
        draw_row(design, i, rows);
    }
    return PL_OK;
}
