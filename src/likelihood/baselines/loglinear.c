/* u = shape * log(rate * time) + risk, which is theta[0] + theta[1] * x. The exponential baseline has a shape of 1. */
#include "base/padded.h"
#include "likelihood/baseline.h"

/* The exponential's fixed part of u is x, in the place of this baseline's second column. */
static void basis(const pl_clock *clock, const double *theta, double x, pl_basis *out) {
    (void)clock, (void)theta;
    out->column[0] = out->slope[1] = 1;
    out->column[1] = x;
    out->column[2] = out->slope[0] = out->slope[2] = 0;
}

static void report(const pl_clock *clock, const double *theta, double *numbers) {
    double shape = clock->linear == 2 ? theta[1] / clock->spread : 1;
    numbers[0] = theta[0] / shape - clock->centre;
    if (clock->linear == 2)
        numbers[1] = log(shape);
}

static void adopt(const pl_clock *clock, const double *numbers, double *theta) {
    double shape = clock->linear == 2 ? exp(numbers[1]) : 1;
    theta[0] = shape * (numbers[0] + clock->centre);
    if (clock->linear == 2)
        theta[1] = shape * clock->spread;
}

typedef struct {
    pl_band band;
    size_t padded;
    double *x, *event, *log_speed; /* the last is an event's log(dx / dt), and zero for other rows */
    double events;
} line;

static double slope_of(const pl_band *self, const double *theta) {
    return self->size == 2 ? theta[1] : 1;
}

PL_VECTORIZED static void expand(const pl_band *self, const double *theta, const double *risk, double *u) {
    const line *l = (const line *)self;
    const double level = theta[0], slope = risk || self->size == 2 ? slope_of(self, theta) : 0, *x = l->x;
    const double share = risk ? 1 : 0, *added = risk ? risk : x;
#pragma omp simd
    for (size_t i = 0; i < l->padded; i++)
        u[i] = level + slope * x[i] + share * added[i];
}

PL_VECTORIZED static void collect(const pl_band *self, const double *rows, double *sums) {
    const line *l = (const line *)self;
    sums[0] = pl_sum(l->padded, rows);
    if (self->size == 2)
        sums[1] = pl_dot(l->padded, rows, l->x);
}

PL_VECTORIZED static double add_own_terms(const pl_band *self, const double *theta, double *value) {
    const line *l = (const line *)self;
    const double log_slope = log(slope_of(self, theta)), *event = l->event, *log_speed = l->log_speed;
#pragma omp simd
    for (size_t i = 0; i < l->padded; i++)
        value[i] += event[i] * log_slope + log_speed[i];
    return isfinite(log_slope) ? 0 : -INFINITY;
}

static void add_own_score(const pl_band *self, const double *theta, double *score) {
    if (self->size == 2)
        score[1] += ((const line *)self)->events / theta[1];
}

PL_VECTORIZED static void inform(const pl_band *self, const double *theta, const double *curvature,
                                 pl_tridiagonal information) {
    const line *l = (const line *)self;
    double zeroth = 0, first = 0, second = 0;
#pragma omp simd reduction(+ : zeroth, first, second)
    for (size_t i = 0; i < l->padded; i++) {
        zeroth += curvature[i];
        first += curvature[i] * l->x[i];
        second += curvature[i] * l->x[i] * l->x[i];
    }
    information.diagonal[0] = zeroth;
    if (self->size == 2) {
        information.beside[0] = first;
        information.diagonal[1] = second + l->events / (theta[1] * theta[1]);
    }
}

static pl_band *band(pl_arena *arena, const pl_clock *clock, const pl_outcome *outcome, const double *weight) {
    size_t padded = pl_padded(outcome->n);
    line *l = PL_NEW(arena, line, 1);
    double *rows = PL_NEW(arena, double, 3 * padded), log_spread = log(clock->spread);
    if (arena->failed)
        return NULL;
    *l = (line){{clock->linear, NULL, expand, collect, add_own_terms, add_own_score, inform, NULL},
                padded,
                rows,
                rows + padded,
                rows + 2 * padded,
                0};
    for (size_t i = 0; i < outcome->n; i++) {
        double log_time = log(outcome->time[i]);
        l->x[i] = (log_time - clock->centre) / clock->spread;
        l->event[i] = outcome->event[i];
        l->log_speed[i] = -outcome->event[i] * (log_time + log_spread);
        l->events += weight[i] * outcome->event[i];
    }
    return &l->band;
}

static void keep_unit_spread(pl_clock *clock, double log_last_event) {
    (void)log_last_event;
    clock->spread = 1;
}

static const char *const NAMES[] = {"log_rate", "log_shape"};
const pl_baseline pl_baseline_loglinear = {2, 0, NAMES, NULL, basis, report, adopt, band, true};
const pl_baseline pl_baseline_exponential = {1, 0, NAMES, keep_unit_spread, basis, report, adopt, band, false};
