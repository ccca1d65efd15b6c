/* A baseline says how u rises with time. A file baselines/NAME.c defines `const pl_baseline pl_baseline_NAME`.
 *
 * Solvers work with parameters theta that are of order one in any unit of time: first those in which u is linear, of
 * which theta[0] is its level, then the baseline's others, the effects on its shape, and the law's. Users see reported
 * numbers instead. */
#ifndef PLATEAU_BASELINE_H
#define PLATEAU_BASELINE_H

#include "likelihood/band.h"
#include "plateau/model.h"

/* A model with a scale of time, which gives theta its meaning: x = (log(time) - centre) / spread. */
typedef struct {
    pl_model model;
    double centre, spread;
    size_t linear, own, size;                      /* how many of theta are linear, are the baseline's, and there are */
    double inverse[PL_MOST_KNOTS * PL_MOST_KNOTS]; /* for a spline: of its basis at the knots */
} pl_clock;

/* u = risk + the product of `column` and the linear parameters + column[linear]. `slope` is its derivative in x. */
typedef struct {
    double column[PL_MOST_KNOTS + 1], slope[PL_MOST_KNOTS + 1];
} pl_basis;

typedef struct pl_baseline {
    size_t linear, curved; /* how many parameters of each kind it has, and one more linear one for each knot */
    const char *const *names;
    /* Adjusts the scale, which starts as the mean and standard deviation of the events' log times. May be NULL. */
    void (*prepare)(pl_clock *clock, double log_last_event);
    void (*basis)(const pl_clock *clock, const double *theta, double x, pl_basis *basis); /* NULL for steps */
    void (*report)(const pl_clock *clock, const double *theta, double *numbers);
    void (*adopt)(const pl_clock *clock, const double *numbers, double *theta); /* the inverse */
    /* For a baseline that the fused likelihood can take. Returns NULL without memory. */
    pl_band *(*band)(pl_arena *arena, const pl_clock *clock, const pl_outcome *outcome, const double *weight);
    bool stretches; /* whether a multiple of u is of the same form, which covariates on the shape need */
} pl_baseline;

#define PIECE(name) extern const pl_baseline pl_baseline_##name;
#include "baseline.inc"
#undef PIECE

/* As a row's u, this makes its survival 0; its negative makes it 1. */
#define PL_BEYOND 1e6

/* The scale that suits an outcome with an event, or without one (NULL) the plain logarithm. */
pl_clock pl_clock_of(const pl_model *model, const pl_outcome *outcome);

/* The rest are for smooth baselines. */

void pl_clock_report(const pl_clock *clock, const double *theta, double *numbers);
void pl_clock_adopt(const pl_clock *clock, const double *numbers, double *theta);

/* The nearest value that theta[k] may take. */
double pl_clock_confine(const pl_clock *clock, size_t k, double value);

/* Whether theta[k] stands at its limit in the direction that has this sign. */
bool pl_clock_at_limit(const pl_clock *clock, size_t k, double value, double direction);

/* The logarithm of the factor by which a row's covariates on the shape multiply u. */
double pl_clock_log_stretch(const pl_clock *clock, const double *theta, size_t row);

/* u at a risk of zero, and the logarithm of its derivative in time. */
double pl_clock_read(const pl_clock *clock, const double *theta, double time, double *log_speed);

#endif
