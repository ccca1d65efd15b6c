#include "likelihood/single.h"

#include "base/floats.h"

#include <string.h>

/* The limits bind only where a probability is within 1e-8 of 0 or 1. */
typedef float real;
#define EXP pl_expf
#define LOG pl_logf
#define FAR_ETA 20.f
#define FAR_U 30.f
#define FAR_HAZARD 40.f
#include "likelihood/fused.h"

struct pl_single {
    pl_likelihood *exact;
    size_t padded;
    double theta[PL_MOST_BASELINE];
    pl_predictors predictors;
    float *event, *weight, *baseline, *u, *between, *hazard, *susceptible;
};

pl_single *pl_single_new(pl_arena *arena, pl_likelihood *likelihood) {
    size_t n = likelihood->outcome.n, padded = pl_padded(n);
    pl_single *self = PL_NEW(arena, pl_single, 1);
    pl_predictors predictors = pl_predictors_new(arena, n);
    float *rows = PL_NEW(arena, float, 7 * padded);
    if (arena->failed)
        return NULL;
    *self = (pl_single){.exact = likelihood, .padded = padded, .predictors = predictors};
    float **vectors[] = {&self->event,   &self->weight, &self->baseline,   &self->u,
                         &self->between, &self->hazard, &self->susceptible};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] = rows + k * padded;
    for (size_t i = 0; i < n; i++) {
        self->event[i] = (float)likelihood->outcome.event[i];
        self->weight[i] = (float)likelihood->weight[i];
    }
    return self;
}

PL_INLINE void narrow(size_t padded, const double *from, float *to) {
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        to[i] = (float)from[i];
}

PL_INLINE double evaluate_exactly(pl_single *self, const pl_single_rows *rows, double *theta) {
    for (int part = 0; part < PL_PARTS; part++) {
        const float *from = rows->predictor[part];
        double *to = self->predictors.part[part];
#pragma omp simd
        for (size_t i = 0; i < self->padded; i++)
            to[i] = from[i];
    }
    return self->exact->call->evaluate(self->exact, self->predictors, theta);
}

PL_VECTORIZED void pl_single_set(pl_single *self, const double *theta) {
    const pl_band *band = self->exact->band;
    double *zero = self->predictors.part[PL_INCIDENCE], *u = self->predictors.part[PL_LATENCY];
    memcpy(self->theta, theta, self->exact->size * sizeof *theta);
    if (band) {
        band->expand(band, theta, memset(zero, 0, self->padded * sizeof *zero), u);
        narrow(self->padded, u, self->baseline);
    }
}

PL_INLINE void evaluate_fused(const pl_single *self, const pl_single_rows *rows) {
    const float *risk = rows->predictor[PL_LATENCY], *baseline = self->baseline;
    float *u = self->u;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        u[i] = risk[i] + baseline[i];
    fused_rows fused = {self->event,
                        self->weight,
                        rows->predictor[PL_INCIDENCE],
                        u,
                        rows->value,
                        {rows->slope[PL_INCIDENCE], rows->slope[PL_LATENCY]},
                        {rows->curvature[PL_INCIDENCE], self->between, rows->curvature[PL_LATENCY]},
                        self->hazard,
                        self->susceptible};
    if (pl_model_has_cure(&self->exact->clock->model))
        fused_mixture(self->padded, fused);
    else
        fused_without_cure(self->padded, fused);
}

PL_VECTORIZED double pl_single_evaluate(pl_single *self, const pl_single_rows *rows, const float *before) {
    if (self->exact->band) {
        evaluate_fused(self, rows);
    } else {
        if (!isfinite(evaluate_exactly(self, rows, self->theta)))
            return -INFINITY;
        narrow(self->padded, self->exact->rows.value, rows->value);
        for (int part = 0; part < PL_PARTS; part++) {
            narrow(self->padded, self->exact->rows.slope.part[part], rows->slope[part]);
            narrow(self->padded, self->exact->rows.curvature[2 * part], rows->curvature[part]);
        }
    }
    const float *weight = self->weight, *value = rows->value;
    float gain = 0, *incidence = rows->curvature[PL_INCIDENCE], *latency = rows->curvature[PL_LATENCY];
#pragma omp simd reduction(+ : gain)
    for (size_t i = 0; i < self->padded; i++) {
        gain += weight[i] * (value[i] - before[i]);
        incidence[i] = incidence[i] > 0 ? incidence[i] : 0;
        latency[i] = latency[i] > 0 ? latency[i] : 0;
    }
    return gain;
}

PL_VECTORIZED pl_along pl_single_along(pl_single *self, const pl_single_rows *rows, const double *theta, size_t k) {
    pl_likelihood *exact = self->exact;
    double at[PL_MOST_BASELINE], score[PL_MOST_BASELINE], information[PL_MOST_BASELINE * PL_MOST_BASELINE];
    memcpy(at, theta, exact->size * sizeof *at);
    double value = evaluate_exactly(self, rows, at);
    if (!isfinite(value) || at[k] != theta[k])
        return (pl_along){-INFINITY, 0, 0};
    exact->call->score(exact, score);
    exact->call->inform(exact, 1);
    exact->call->information(exact, information, exact->size);
    return (pl_along){value, score[k], information[k * (exact->size + 1)]};
}
