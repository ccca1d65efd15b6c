/* A survival model is composed of a law, a baseline and a kind of cure.
 *
 * The susceptible fail when u = baseline(time) + risk passes a variable that has the law, so a larger risk means
 * earlier failure in every model. The kind of cure turns their survival and the incidence predictor into that of
 * everyone. */
#ifndef PLATEAU_MODEL_H
#define PLATEAU_MODEL_H

#include <stdbool.h>
#include <stddef.h>

enum { PL_MOST_KNOTS = 12, PL_MOST_SHAPES = 12, PL_MOST_LAW_PARAMETERS = 2 };
enum { PL_MOST_BASELINE = PL_MOST_KNOTS + PL_MOST_SHAPES + PL_MOST_LAW_PARAMETERS };

/* Covariates on the shape: u is multiplied by exp(their effects), as a shape of that factor does in an accelerated
 * failure time model. They should be standardized, and have a value for each row that is fitted or predicted. */
typedef struct {
    size_t count, rows;
    const double *column[PL_MOST_SHAPES];
} pl_shapes;

typedef struct {
    const struct pl_law *law;
    const struct pl_baseline *baseline;
    const struct pl_cure *cure;
    /* Ascending positive times: a spline's 2 to PL_MOST_KNOTS knots, or, to predict, the jumps of a step function. */
    size_t knots;
    const double *knot;
    pl_shapes shapes;
} pl_model;

/* Each name is that of a file in src/likelihood/laws, baselines or cures, which defines the piece. A piece is NULL if
 * there is none of its name. Weibull's mixture cure model is "extreme", "loglinear", "mixture". */
pl_model pl_model_named(const char *law, const char *baseline, const char *cure);

/* What is wrong with the model, or NULL. Every other function needs a sound one. */
const char *pl_model_fault(const pl_model *model);

/* Without cure there is no incidence part. */
bool pl_model_has_cure(const pl_model *model);

/* Whether the baseline is a step function, which is reported as the cumulative hazard at each event time. */
bool pl_model_has_steps(const pl_model *model);

/* How many numbers describe the baseline at a risk of zero, then the effects on its shape, and then the law.
 * A step function's are not counted. */
size_t pl_baseline_size(const pl_model *model);

/* The name of one of them, such as "log_rate". */
const char *pl_baseline_name(const pl_model *model, size_t index);

/* Whether these are finite numbers that describe a distribution. */
bool pl_baseline_is_sound(const pl_model *model, const double *numbers);

#endif
