/* u = theta[0] + shape * log(time / typical time). The shape is theta[1], or 1 in the exponential model. */
#include "base/simd.h"
#include "family/baseline.h"

typedef struct {
    pl_baseline baseline;
    size_t n;
    double *log_time; /* over the typical time */
    double typical_time;
    double events, event_log_times;
} weibull;

static double shape_of(const pl_baseline *self, const double *theta) {
    return self->size == 2 ? theta[1] : 1;
}

PL_VECTORIZED static void expand(const pl_baseline *self, const double *theta, double *rows) {
    const weibull *w = (const weibull *)self;
    double level = theta[0], slope = self->size == 2 ? theta[1] : 0;
    const double *log_time = w->log_time;
#pragma omp simd
    for (size_t i = 0; i < w->n; i++)
        rows[i] = level + slope * log_time[i];
}

/* The sums of weight times 1, log time and its square. */
PL_VECTORIZED static void power_sums(const weibull *w, const double *weight, double sums[3]) {
    double zeroth = 0, first = 0, second = 0;
    const double *log_time = w->log_time;
#pragma omp simd reduction(+ : zeroth, first, second)
    for (size_t i = 0; i < w->n; i++) {
        zeroth += weight[i];
        first += weight[i] * log_time[i];
        second += weight[i] * log_time[i] * log_time[i];
    }
    sums[0] = zeroth, sums[1] = first, sums[2] = second;
}

static void collect(const pl_baseline *self, const double *rows, double *sums) {
    double all[3];
    power_sums((const weibull *)self, rows, all);
    sums[0] = all[0];
    if (self->size == 2)
        sums[1] = all[1];
}

static double own_terms(const pl_baseline *self, const double *theta) {
    const weibull *w = (const weibull *)self;
    double shape = shape_of(self, theta);
    return shape > 0 ? w->events * log(shape) - w->event_log_times : -INFINITY;
}

static void add_own_score(const pl_baseline *self, const double *theta, double *score) {
    if (self->size == 2)
        score[1] += ((const weibull *)self)->events / theta[1];
}

static void inform(const pl_baseline *self, const double *theta, const double *weight, pl_tridiagonal information) {
    const weibull *w = (const weibull *)self;
    double sums[3];
    power_sums(w, weight, sums);
    information.diagonal[0] = sums[0];
    if (self->size == 2) {
        information.beside[0] = sums[1];
        information.diagonal[1] = sums[2] + w->events / (theta[1] * theta[1]);
    }
}

static void report(const pl_baseline *self, const double *theta, double *numbers) {
    numbers[0] = shape_of(self, theta);
    numbers[1] = exp(theta[0] / numbers[0]) / ((const weibull *)self)->typical_time;
}

/* Fits the events alone: the shape by the spread of their log times, then the rate. */
static void choose_start(weibull *w, const double *event) {
    const double gumbel_sd = 1.2825, steepest = 20;
    double sums[3], hazard = 0, *start = w->baseline.start;
    power_sums(w, event, sums);
    double variance = sums[2] / sums[0] - pow(sums[1] / sums[0], 2);
    start[1] = variance > pow(gumbel_sd / steepest, 2) ? gumbel_sd / sqrt(variance) : steepest;
    for (size_t i = 0; i < w->n; i++)
        if (event[i] != 0)
            hazard += exp(shape_of(&w->baseline, start) * w->log_time[i]);
    start[0] = log(w->events / hazard);
}

pl_baseline *pl_weibull_baseline(pl_arena *arena, pl_outcomes rows, double typical_time, bool free_shape) {
    weibull *w = PL_NEW(arena, weibull, 1);
    double *log_time = PL_NEW(arena, double, rows.n), *start = PL_NEW(arena, double, 2);
    double *fixed = free_shape ? PL_NEW(arena, double, rows.n) : log_time;
    if (arena->failed)
        return NULL;
    *w = (weibull){.n = rows.n, .log_time = log_time, .typical_time = typical_time};
    w->baseline = (pl_baseline){.size = free_shape ? 2 : 1,
                                .start = start,
                                .fixed = fixed,
                                .expand = expand,
                                .collect = collect,
                                .own_terms = own_terms,
                                .add_own_score = add_own_score,
                                .inform = inform,
                                .report = report,
                                .reported = 2};
    for (size_t i = 0; i < rows.n; i++) {
        log_time[i] = log(rows.time[i] / typical_time);
        w->events += rows.event[i];
        w->event_log_times += rows.event[i] * log(rows.time[i]);
    }
    choose_start(w, rows.event);
    return &w->baseline;
}
