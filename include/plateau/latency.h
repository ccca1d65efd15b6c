/* Parametric distributions for the time at which the susceptible fail.
 *
 * Each is the distribution of u = shape * log(rate * t) + risk, so a larger risk means earlier failure in all. */
#ifndef PLATEAU_LATENCY_H
#define PLATEAU_LATENCY_H

#include <stdbool.h>
#include <stddef.h>

/* A logarithm at each u, with its first two derivatives in u. */
typedef struct {
    double *value, *slope, *curvature;
} pl_log_terms;

/* Fills n terms. q is the third parameter of the families that have one. */
typedef void pl_log_function(size_t n, const double *u, double q, pl_log_terms terms);

typedef struct pl_latency {
    const char *name;
    pl_log_function *density, *survival;
    bool unit_shape; /* shape is fixed at 1 */
    /* A family has a q if it has special cases: simpler families that it equals at those values of q. */
    size_t special_cases;
    struct {
        const struct pl_latency *family;
        double q;
    } special_case[2];
} pl_latency;

/* weibull, exponential, lognormal, loglogistic, gengamma (Prentice's form, with his Q as q) or gamma (q is the
 * logarithm of its usual shape, and 1 / rate is its mean). NULL for any other name. */
const pl_latency *pl_latency_named(const char *name);

#endif
