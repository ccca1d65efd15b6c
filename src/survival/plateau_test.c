#include "plateau/random.h"
#include "plateau/survival.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* Censoring happens only at the curve's times, so a cohort can be followed from one to the next by counts alone, and
 * the product over the events between them is the share that is left. */
static double simulated_plateau(pl_rng *rng, size_t count, unsigned at_risk, const double *failing,
                                const double *leaving) {
    double survival = 1;
    for (size_t k = 0; k < count && at_risk > 0; k++) {
        unsigned events = gsl_ran_binomial(&rng->gsl, failing[k], at_risk);
        survival *= 1 - (double)events / at_risk;
        at_risk -= events;
        at_risk -= at_risk > 0 ? gsl_ran_binomial(&rng->gsl, leaving[k], at_risk) : 0;
    }
    return survival;
}

/* At each censoring time and the last time: the chance of failing since the one before, and then of being censored. */
static size_t find_chances(const pl_curve *curve, double shape, double rate, double *failing, double *leaving) {
    size_t count = 0;
    double hazard_before = 0;
    for (size_t k = 0; k < curve->count; k++) {
        bool last = k + 1 == curve->count;
        if (curve->censored[k] == 0 && !last)
            continue;
        double hazard = fmin(pow(rate * curve->time[k], shape), 1e300);
        failing[count] = -expm1(hazard_before - hazard);
        leaving[count++] = last ? 1 : curve->censored[k] / (curve->at_risk[k] - curve->events[k]);
        hazard_before = hazard;
    }
    return count;
}

pl_status pl_plateau_test(pl_context *context, const pl_curve *curve, double shape, double rate, size_t replicates,
                          uint64_t seed, double *p) {
    pl_arena scratch = {0};
    double *failing = PL_NEW(&scratch, double, 2 * curve->count);
    if (!failing)
        return pl_out_of_memory(context);
    double *leaving = failing + curve->count, observed = curve->estimate[curve->count - 1];
    size_t count = find_chances(curve, shape, rate, failing, leaving), as_high = 0;
    pl_rng rng;
    pl_rng_open(&rng, seed, 0);
    pl_status status = PL_OK;
    for (size_t b = 0; b < replicates && status == PL_OK; b++) {
        as_high += simulated_plateau(&rng, count, (unsigned)curve->at_risk[0], failing, leaving) >= observed - 1e-12;
        status = pl_progress(context, (double)b / (double)replicates);
    }
    *p = (double)(1 + as_high) / (double)(1 + replicates);
    pl_arena_free(&scratch);
    return status;
}
