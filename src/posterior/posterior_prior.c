#include "posterior/posterior_prior.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* The constants of the priors that posterior.h gives. */
static const double RATE_SHAPE = 2, EXPECTED_GENES = 10;
static const double CENTRE_MEAN = 0.4, CENTRE_SD = 0.25, VARIANCE_SHAPE = 2, VARIANCE_SCALE = 0.03;

/* In latency each signal that is found makes the others clearer, so the warm-up lets many genes in at once, with
 * effects of any size around zero. */
static const double WARM_GENES = 30, WARM_VARIANCE_SCALE = 0.2;

/* A bound on a hopeless copy's odds: the prior's, times its greatest likelihood ratio. */
static const float HOPELESS_ODDS = 0.15f;

static double draw_odds(pl_rng *rng, double genes, double included) {
    double in = gsl_ran_gamma(&rng->gsl, RATE_SHAPE + included, 1);
    return in / gsl_ran_gamma(&rng->gsl, fmax(1, RATE_SHAPE * genes / EXPECTED_GENES) + genes - included, 1);
}

static double draw_precision(pl_rng *rng, effect_totals totals, double centre, double scale) {
    double count = (double)totals.included;
    double squares = fmax(0, totals.squares - 2 * centre * totals.sum + count * centre * centre);
    return gsl_ran_gamma(&rng->gsl, VARIANCE_SHAPE + count / 2, 1 / (scale + squares / 2));
}

/* A draw below zero is refused, which is a Metropolis step for the truncated prior. */
static double draw_centre(pl_rng *rng, effect_totals totals, double centre, double precision) {
    double known = 1 / (CENTRE_SD * CENTRE_SD), total = known + (double)totals.included * precision;
    double next = (known * CENTRE_MEAN + precision * totals.sum) / total + pl_normal(rng) / sqrt(total);
    return next > 0 ? next : centre;
}

void pl_draw_prior(walker *walk, size_t genes, effect_totals totals, model_term *prior) {
    double odds = walk->warming ? WARM_GENES / ((double)genes + WARM_GENES)
                                : draw_odds(&walk->rng, (double)genes, (double)totals.included);
    prior->odds = (float)(odds / (double)prior->copies);
    prior->hopeless = 2 * logf(HOPELESS_ODDS / prior->odds);
    prior->precision =
        (float)draw_precision(&walk->rng, totals, prior->centre, walk->warming ? WARM_VARIANCE_SCALE : VARIANCE_SCALE);
    if (!walk->warming)
        prior->centre = (float)draw_centre(&walk->rng, totals, prior->centre, prior->precision);
}
