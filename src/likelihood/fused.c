/* The likelihood of exact and right-censored times under proportional hazards, with a mixture or no cure. */
#include "likelihood/likelihood.h"

#include <string.h>

typedef double real;
#define EXP exp
#define LOG log
#define FAR_ETA 300.0
#define FAR_U 200.0
#define FAR_HAZARD 350.0
#include "likelihood/fused.h"

typedef struct {
    pl_likelihood common;
    size_t padded;
    bool cure;
    fused_rows rows;
    double *u; /* scratch between evaluations */
    double *theta, share;
    pl_tridiagonal information, factors;
} fused;

PL_VECTORIZED static double evaluate(pl_likelihood *self, pl_predictors predictors, double *theta) {
    fused *f = (fused *)self;
    memcpy(f->theta, theta, self->size * sizeof *theta);
    f->share = 1;
    f->rows.eta = predictors.part[PL_INCIDENCE];
    self->band->expand(self->band, theta, predictors.part[PL_LATENCY], f->u);
    if (f->cure)
        fused_mixture(f->padded, f->rows);
    else
        fused_without_cure(f->padded, f->rows);
    double rest = self->band->add_own_terms(self->band, theta, self->rows.value);
    double loglik = rest + pl_dot(f->padded, self->weight, self->rows.value);
    return isfinite(loglik) ? loglik : -INFINITY;
}

static void score(pl_likelihood *self, double *sums) {
    self->band->collect(self->band, self->rows.slope.part[PL_LATENCY], sums);
    self->band->add_own_score(self->band, ((fused *)self)->theta, sums);
}

/* The share is of what not knowing who is cured takes from the complete data's information, which is EM's. */
PL_VECTORIZED static void restore_information(fused *f, double restored) {
    const fused_rows r = f->rows;
#pragma omp simd
    for (size_t i = 0; i < f->padded; i++) {
        double doubt = restored * r.weight[i] * r.susceptible[i] * (1 - r.susceptible[i]), H = r.hazard[i];
        r.curvature[2 * PL_INCIDENCE][i] += doubt;
        r.curvature[PL_BETWEEN][i] -= doubt * H;
        r.curvature[2 * PL_LATENCY][i] += doubt * H * H;
    }
}

static bool inform(pl_likelihood *self, double share) {
    fused *f = (fused *)self;
    if (share != f->share)
        restore_information(f, f->share - share);
    f->share = share;
    self->band->inform(self->band, f->theta, self->rows.curvature[2 * PL_LATENCY], f->information);
    return pl_tridiagonal_factor(self->size, f->information, f->factors);
}

static void information(const pl_likelihood *self, double *block, size_t stride) {
    pl_tridiagonal band = ((const fused *)self)->information;
    for (size_t k = 0; k < self->size; k++)
        for (size_t j = k; j < self->size; j++)
            block[k * stride + j] = j == k ? band.diagonal[k] : j == k + 1 ? band.beside[k] : 0;
}

static void solve(const pl_likelihood *self, double *x) {
    pl_tridiagonal_solve(self->size, ((const fused *)self)->factors, x);
}

static void collect(pl_likelihood *self, pl_predictors change, double *fall) {
    fused *f = (fused *)self;
    pl_likelihood_curve(self, change, (pl_predictors){.part[PL_LATENCY] = f->u});
    self->band->collect(self->band, f->u, fall);
}

PL_VECTORIZED static void expand(pl_likelihood *self, const double *change, pl_predictors slopes) {
    fused *f = (fused *)self;
    self->band->expand(self->band, change, NULL, f->u);
    for (int part = 0; part < PL_PARTS; part++) {
        const double *curvature = self->rows.curvature[part + PL_LATENCY], *shift = f->u;
        double *slope = slopes.part[part];
#pragma omp simd
        for (size_t i = 0; i < f->padded; i++)
            slope[i] -= curvature[i] * shift[i];
    }
}

static void guess(pl_likelihood *self, pl_predictors predictors, double *theta) {
    self->band->guess(self->band, ((fused *)self)->rows.susceptible, predictors.part[PL_LATENCY], theta);
}

pl_likelihood *pl_fuse(pl_arena *arena, pl_likelihood common) {
    static const pl_likelihood_calls CALLS = {evaluate, score,   inform, information,
                                              solve,    collect, expand, .guess = guess};
    size_t n = common.outcome.n;
    common.band = common.clock->model.baseline->band(arena, common.clock, &common.outcome, common.weight);
    if (!common.band)
        return NULL;
    size_t size = common.band->size;
    fused *f = PL_NEW(arena, fused, 1);
    double *event = pl_rows_new(arena, n), *u = pl_rows_new(arena, n), *hazard = pl_rows_new(arena, n);
    double *susceptible = pl_rows_new(arena, n), *small = PL_NEW(arena, double, 5 * size);
    if (arena->failed)
        return NULL;
    common.call = &CALLS;
    common.size = size;
    common.jump = common.band->jump;
    const pl_derivatives out = common.rows;
    *f = (fused){.common = common,
                 .padded = pl_padded(n),
                 .cure = pl_model_has_cure(&common.clock->model),
                 .rows = {event,
                          common.weight,
                          NULL,
                          u,
                          out.value,
                          {out.slope.part[0], out.slope.part[1]},
                          {out.curvature[0], out.curvature[1], out.curvature[2]},
                          hazard,
                          susceptible},
                 .u = u,
                 .theta = small,
                 .information = {small + size, small + 2 * size},
                 .factors = {small + 3 * size, small + 4 * size}};
    for (size_t i = 0; i < n; i++) {
        event[i] = common.outcome.event[i];
        susceptible[i] = f->cure ? event[i] : 1;
    }
    return &f->common;
}
