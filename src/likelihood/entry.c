/* A step baseline with late entry. A row's chance is divided by that of surviving to its entry, so each entry becomes
 * a further censored point of the fused likelihood, with the negative of the row's weight. */
#include "likelihood/likelihood.h"

#include <string.h>

typedef struct {
    pl_likelihood common;
    pl_likelihood *points;
    size_t *row; /* of each point; the first are the rows themselves */
    pl_predictors at, work;
    double *theta, share;
    bool evaluated; /* whether theta has had a likelihood */
} entries;

static void unfold(const entries *e, const double *rows, double *points) {
    for (size_t m = 0; m < e->points->outcome.n; m++)
        points[m] = rows ? rows[e->row[m]] : 0;
}

/* Adds each point's number to its row's, those of entries with this sign. */
static void add_to_rows(const entries *e, const double *points, double sign, double *rows) {
    for (size_t m = 0; m < e->points->outcome.n; m++)
        rows[e->row[m]] += (m < e->common.outcome.n ? 1 : sign) * points[m];
}

static void fold(const entries *e, const double *points, double sign, double *rows) {
    add_to_rows(e, points, sign, memset(rows, 0, e->common.outcome.n * sizeof *rows));
}

static void fold_curvatures(const entries *e) {
    for (int pair = 0; pair < PL_PAIRS; pair++)
        fold(e, e->points->rows.curvature[pair], 1, e->common.rows.curvature[pair]);
}

static double evaluate(pl_likelihood *self, pl_predictors predictors, double *theta) {
    entries *e = (entries *)self;
    pl_likelihood *points = e->points;
    for (size_t m = 0; m < points->outcome.n; m++)
        points->weight[m] = (m < self->outcome.n ? 1 : -1) * self->weight[e->row[m]];
    for (int part = 0; part < PL_PARTS; part++)
        unfold(e, predictors.part[part], e->at.part[part]);
    double loglik = points->call->evaluate(points, e->at, theta);
    e->share = 1;
    if (!isfinite(loglik))
        return loglik;
    memcpy(e->theta, theta, self->size * sizeof *theta);
    e->evaluated = true;
    fold(e, points->rows.value, -1, self->rows.value);
    for (int part = 0; part < PL_PARTS; part++)
        fold(e, points->rows.slope.part[part], 1, self->rows.slope.part[part]);
    fold_curvatures(e);
    return loglik;
}

static void score(pl_likelihood *self, double *sums) {
    pl_likelihood *points = ((entries *)self)->points;
    points->call->score(points, sums);
}

/* The entries' curvatures are negative, so they fade with the share. */
static bool inform(pl_likelihood *self, double share) {
    entries *e = (entries *)self;
    pl_likelihood *points = e->points;
    if (share != e->share) {
        points->call->evaluate(points, e->at, e->theta);
        points->call->inform(points, share);
        for (int pair = 0; pair < PL_PAIRS; pair++)
            for (size_t m = self->outcome.n; m < points->outcome.n; m++)
                points->rows.curvature[pair][m] *= share;
        fold_curvatures(e);
    }
    e->share = share;
    return points->call->inform(points, share);
}

static void solve(const pl_likelihood *self, double *x) {
    const pl_likelihood *points = ((const entries *)self)->points;
    points->call->solve(points, x);
}

static void collect(pl_likelihood *self, pl_predictors change, double *fall) {
    const entries *e = (const entries *)self;
    for (int part = 0; part < PL_PARTS; part++)
        unfold(e, change.part[part], e->work.part[part]);
    e->points->call->collect(e->points, e->work, fall);
}

static void expand(pl_likelihood *self, const double *change, pl_predictors slopes) {
    const entries *e = (const entries *)self;
    for (int part = 0; part < PL_PARTS; part++)
        unfold(e, NULL, e->work.part[part]);
    e->points->call->expand(e->points, change, e->work);
    for (int part = 0; part < PL_PARTS; part++)
        add_to_rows(e, e->work.part[part], 1, slopes.part[part]);
}

/* With cure, those yet to enter can outweigh those at risk, and then Breslow's estimate does not exist. */
static void guess(pl_likelihood *self, pl_predictors predictors, double *theta) {
    const entries *e = (const entries *)self;
    unfold(e, predictors.part[PL_LATENCY], e->work.part[PL_LATENCY]);
    e->points->call->guess(e->points, e->work, theta);
    bool rises = isfinite(theta[0]);
    for (size_t k = 1; k < self->size; k++)
        rises &= theta[k] > theta[k - 1] && isfinite(theta[k]);
    if (!rises && e->evaluated)
        memcpy(theta, e->theta, self->size * sizeof *theta);
}

static double *times_slopes(const entries *e, double *numbers) {
    for (size_t m = 0; m < e->points->outcome.n; m++)
        numbers[m] *= e->points->rows.slope.part[PL_LATENCY][m];
    return numbers;
}

static void raise_rows(pl_likelihood *self, const double *change, double *rise) {
    const entries *e = (const entries *)self;
    e->points->band->expand(e->points->band, change, NULL, e->work.part[PL_LATENCY]);
    fold(e, times_slopes(e, e->work.part[PL_LATENCY]), 1, rise);
}

static void sum_rows(pl_likelihood *self, const double *factor, double *sums) {
    const entries *e = (const entries *)self;
    unfold(e, factor, e->work.part[PL_LATENCY]);
    e->points->band->collect(e->points->band, times_slopes(e, e->work.part[PL_LATENCY]), sums);
}

pl_likelihood *pl_fuse_entries(pl_arena *arena, pl_likelihood common) {
    static const pl_likelihood_calls CALLS = {
        evaluate, score, inform, .solve = solve, collect, expand, guess, .raise_rows = raise_rows, sum_rows};
    const pl_outcome *o = &common.outcome;
    size_t *row = PL_NEW(arena, size_t, 2 * o->n), count = o->n;
    double *time = PL_NEW(arena, double, 2 * o->n), *event = PL_NEW(arena, double, 2 * o->n);
    double *weight = pl_rows_new(arena, 2 * o->n);
    entries *e = PL_NEW(arena, entries, 1);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < o->n; i++) {
        row[i] = i, time[i] = o->time[i], event[i] = o->event[i], weight[i] = common.weight[i];
        if (o->entry && o->entry[i] > 0) {
            row[count] = i, time[count] = o->entry[i], weight[count] = -weight[i];
            count++;
        }
    }
    pl_likelihood plain = {.clock = common.clock,
                           .outcome = {.n = count, .time = time, .event = event},
                           .weight = weight,
                           .rows = pl_derivatives_new(arena, count)};
    pl_likelihood *points = arena->failed ? NULL : pl_fuse(arena, plain);
    if (!points)
        return NULL;
    common.call = &CALLS;
    common.size = points->size;
    common.jump = points->jump;
    *e = (entries){common,
                   points,
                   row,
                   pl_predictors_new(arena, count),
                   pl_predictors_new(arena, count),
                   .theta = PL_NEW(arena, double, points->size)};
    return arena->failed ? NULL : &e->common;
}
