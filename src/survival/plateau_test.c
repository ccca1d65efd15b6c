/* Maller and Zhou's two statistics, against cohorts simulated without cure. A cohort is followed from one step to the
 * next by counts alone, so the cost hardly grows with its size. */
#include "plateau/random.h"
#include "plateau/survival.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* A step ends once this share of those at risk have left, so the last fifty patients have one each. */
static const double STEP_SHARE = 0.02;

typedef struct {
    double value, log_rest, odds;
} chance;

static chance chance_of(double value) {
    return (chance){value, log1p(-value), value / (1 - value)};
}

/* Nearly all counts are small. Inversion then needs only the logarithm that the chance already has. */
static unsigned binomial(pl_rng *rng, chance each, unsigned trials) {
    enum { SMALL_MEAN = 10 };
    if (each.value == 0 || trials == 0)
        return 0;
    if (each.value > 0.5 || each.value * trials > SMALL_MEAN)
        return gsl_ran_binomial(&rng->gsl, each.value, trials);
    double mass = exp(trials * each.log_rest), left = gsl_rng_uniform(&rng->gsl);
    unsigned count = 0;
    for (; left >= mass && count < trials; count++) {
        left -= mass;
        mass *= each.odds * (trials - count) / (count + 1);
    }
    return count;
}

typedef struct {
    double start, end;
    chance failing, leaving; /* of an event in it, and then of being censored at its end */
    unsigned events;         /* in the cohort being simulated */
} step;

static void find_steps(const pl_curve *curve, const double *survival, step *steps) {
    size_t count = 0;
    double start = 0, before = 1, staying = 1, at_risk = curve->at_risk[0];
    for (size_t k = 0; k < curve->count; k++) {
        bool last = k + 1 == curve->count;
        if (curve->censored[k] > 0)
            staying *= 1 - curve->censored[k] / (curve->at_risk[k] - curve->events[k]);
        if (!last && curve->at_risk[k + 1] > (1 - STEP_SHARE) * at_risk)
            continue;
        double failing = before > 0 ? fmin(fmax(1 - survival[k] / before, 0), 1) : 1;
        steps[count++] = (step){start, curve->time[k], chance_of(failing), chance_of(last ? 1 : 1 - staying), 0};
        start = curve->time[k];
        before = survival[k];
        staying = 1;
        at_risk = last ? 0 : curve->at_risk[k + 1];
    }
}

/* Returns how many steps the cohort lasted. */
static size_t simulate(pl_rng *rng, step *steps, unsigned at_risk, double *plateau) {
    size_t k = 0;
    for (*plateau = 1; at_risk > 0; k++) {
        steps[k].events = binomial(rng, steps[k].failing, at_risk);
        *plateau *= 1 - (double)steps[k].events / at_risk;
        at_risk -= steps[k].events;
        at_risk -= binomial(rng, steps[k].leaving, at_risk);
    }
    return k;
}

/* The events that lie as close before the last one as the end of follow-up lies after it. Within a step they are
 * spread evenly. */
static double late_events(pl_rng *rng, const step *steps, size_t lasted) {
    size_t k = lasted;
    while (k > 0 && steps[k - 1].events == 0)
        k--;
    if (k-- == 0)
        return 0;
    double length = (steps[k].end - steps[k].start) * pow(gsl_rng_uniform_pos(&rng->gsl), 1.0 / steps[k].events);
    double last = steps[k].start + length, from = 2 * last - steps[lasted - 1].end;
    double count = 1 + gsl_ran_binomial(&rng->gsl, fmin((last - from) / length, 1), steps[k].events - 1);
    while (k-- > 0 && steps[k].end > from)
        count += gsl_ran_binomial(&rng->gsl, fmin((steps[k].end - from) / (steps[k].end - steps[k].start), 1),
                                  steps[k].events);
    return count;
}

pl_status pl_plateau_tests(pl_context *context, const pl_curve *curve, const pl_plateau_null *null, double *p_plateau,
                           double *p_late) {
    pl_arena scratch = {0};
    step *steps = PL_NEW(&scratch, step, curve->count);
    if (!steps)
        return pl_out_of_memory(context);
    find_steps(curve, null->survival, steps);
    size_t as_high = 0, as_many = 0;
    pl_rng rng;
    pl_rng_open(&rng, null->seed, 0);
    pl_status status = PL_OK;
    for (size_t b = 0; b < null->replicates && status == PL_OK; b++) {
        double plateau;
        size_t lasted = simulate(&rng, steps, (unsigned)curve->at_risk[0], &plateau);
        as_high += plateau >= curve->estimate[curve->count - 1] - 1e-12;
        as_many += (plateau > 0 ? late_events(&rng, steps, lasted) : 0) >= null->late_events;
        status = pl_progress(context, (double)b / (double)null->replicates);
    }
    *p_plateau = (double)(1 + as_high) / (double)(1 + null->replicates);
    *p_late = (double)(1 + as_many) / (double)(1 + null->replicates);
    pl_arena_free(&scratch);
    return status;
}
