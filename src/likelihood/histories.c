/* The mixture for patients whose latency covariates change, so that each has a row for every stretch of follow-up.
 *
 * With L the sum of a patient's rows in the model without cure, an event adds log(pi) + L, and a censoring
 * log(1 - pi + pi exp(L)). Given q, the chance of being susceptible, the derivatives are those of the rows weighted by
 * q, less one outer product for each patient: q (1 - q) g g', where g is the gradient of eta + L. */
#include "likelihood/cure.h"
#include "likelihood/likelihood.h"

#include <cblas.h>
#include <string.h>

enum { MOST_CONJUGATE_STEPS = 100 };

typedef struct {
    size_t first;       /* the row that starts at 0, which has the incidence predictor, the weight and the value */
    bool failed, cured; /* the second outlives the last step of the baseline */
    double loglik, susceptible; /* L and q */
    double along;               /* the weighted product of g with some change */
} patient;

typedef struct {
    pl_likelihood common;
    pl_likelihood *susceptible; /* its weights include q */
    pl_clock without_cure;
    size_t count;
    patient *patient, **of_row;
    double *row_score[PL_MOST_BASELINE], share;
    double *by_row, *by_theta; /* scratch: one vector of the first kind, and four of the second */
} histories;

static double log_one_plus_exp(double x) {
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static void mix(pl_likelihood *self, patient *p, double eta) {
    double w = self->weight[p->first], prior = 1 / (1 + exp(-eta)), odds = p->cured ? -INFINITY : eta + p->loglik;
    p->susceptible = p->failed ? 1 : 1 / (1 + exp(-odds));
    self->rows.value[p->first] = (p->failed ? odds : log_one_plus_exp(odds)) - log_one_plus_exp(eta);
    self->rows.slope.part[PL_INCIDENCE][p->first] = w * (p->susceptible - prior);
    self->rows.curvature[2 * PL_INCIDENCE][p->first] = w * prior * (1 - prior);
}

static void copy_curvature(pl_likelihood *self, const pl_likelihood *inner) {
    memcpy(self->rows.curvature[2 * PL_LATENCY], inner->rows.curvature[2 * PL_LATENCY],
           self->outcome.n * sizeof(double));
}

static double evaluate(pl_likelihood *self, pl_predictors predictors, double *theta) {
    histories *h = (histories *)self;
    pl_likelihood *inner = h->susceptible;
    const size_t n = self->outcome.n, padded = pl_padded(n);
    h->share = 1;
    memcpy(inner->weight, self->weight, n * sizeof(double));
    double loglik = inner->call->evaluate(inner, predictors, theta);
    if (!isfinite(loglik))
        return -INFINITY;
    double own_terms = inner->jump ? loglik - pl_dot(padded, self->weight, inner->rows.value) : 0;
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        p->loglik = 0;
    for (size_t i = 0; i < n; i++)
        h->of_row[i]->loglik += inner->rows.value[i];
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        mix(self, p, predictors.part[PL_INCIDENCE][p->first]);
    for (size_t i = 0; i < n; i++)
        inner->weight[i] *= fmax(h->of_row[i]->susceptible, 1e-200); /* a row without weight would be skipped */
    inner->call->evaluate(inner, predictors, theta);
    memcpy(self->rows.slope.part[PL_LATENCY], inner->rows.slope.part[PL_LATENCY], n * sizeof(double));
    copy_curvature(self, inner);
    return own_terms + pl_dot(padded, self->weight, self->rows.value);
}

static void score(pl_likelihood *self, double *sums) {
    histories *h = (histories *)self;
    h->susceptible->call->score(h->susceptible, sums);
    for (size_t k = 0; self->row_score && k < self->size; k++)
        for (size_t i = 0; i < self->outcome.n; i++)
            h->row_score[k][i] = h->of_row[i]->susceptible * h->susceptible->row_score[k][i];
}

static bool inform(pl_likelihood *self, double share) {
    histories *h = (histories *)self;
    h->share = share;
    bool definite = h->susceptible->call->inform(h->susceptible, share);
    copy_curvature(self, h->susceptible);
    return definite;
}

/* Sets each patient's `along` from a change in the predictors, or else in theta. Then each row's factor is what its
 * weighted gradient is multiplied by in the outer product's share of the curvature. */
static const double *find_factors(const histories *h, pl_predictors change, const double *theta) {
    const pl_likelihood *self = &h->common;
    const double *slope = h->susceptible->rows.slope.part[PL_LATENCY], *risk = change.part[PL_LATENCY];
    if (theta)
        h->susceptible->call->raise_rows(h->susceptible, theta, h->by_row);
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        p->along = change.part[PL_INCIDENCE]
                       ? self->weight[p->first] * p->susceptible * change.part[PL_INCIDENCE][p->first]
                       : 0;
    for (size_t i = 0; i < self->outcome.n; i++)
        h->of_row[i]->along += theta ? h->by_row[i] : risk ? slope[i] * risk[i] : 0;
    for (size_t i = 0; i < self->outcome.n; i++) {
        const patient *p = h->of_row[i];
        double weight = self->weight[i] * p->susceptible;
        h->by_row[i] = weight > 1e-100 ? h->share * (1 - p->susceptible) * p->along / weight : 0;
    }
    return h->by_row;
}

static void add_to_slopes(const histories *h, const double *factor, double sign, pl_predictors rows) {
    const pl_likelihood *inner = h->susceptible;
    for (const patient *p = h->patient; rows.part[PL_INCIDENCE] && p < h->patient + h->count; p++)
        rows.part[PL_INCIDENCE][p->first] += sign * factor[p->first] * inner->weight[p->first];
    for (size_t i = 0; rows.part[PL_LATENCY] && i < inner->outcome.n; i++)
        rows.part[PL_LATENCY][i] += sign * factor[i] * inner->rows.slope.part[PL_LATENCY][i];
}

/* How much less the score falls than that of the susceptible does. */
static const double *lost_in_theta(const histories *h, pl_predictors change, const double *theta) {
    h->susceptible->call->sum_rows(h->susceptible, find_factors(h, change, theta), h->by_theta);
    return h->by_theta;
}

static void couple(const pl_likelihood *self, pl_predictors change, pl_predictors product) {
    const histories *h = (const histories *)self;
    add_to_slopes(h, find_factors(h, change, NULL), -1, product);
}

static void collect(pl_likelihood *self, pl_predictors change, double *fall) {
    const histories *h = (const histories *)self;
    h->susceptible->call->collect(h->susceptible, change, fall);
    cblas_daxpy((int)self->size, -1, lost_in_theta(h, change, NULL), 1, fall, 1);
}

static void expand(pl_likelihood *self, const double *change, pl_predictors slopes) {
    const histories *h = (const histories *)self;
    h->susceptible->call->expand(h->susceptible, change, slopes);
    add_to_slopes(h, find_factors(h, (pl_predictors){0}, change), 1, slopes);
}

static void information(const pl_likelihood *self, double *block, size_t stride) {
    const histories *h = (const histories *)self;
    h->susceptible->call->information(h->susceptible, block, stride);
    for (size_t k = 0; k < self->size; k++) {
        double unit[PL_MOST_BASELINE] = {0};
        unit[k] = 1;
        cblas_daxpy((int)(self->size - k), -1, lost_in_theta(h, (pl_predictors){0}, unit) + k, 1,
                    block + k * (stride + 1), 1);
    }
}

/* Conjugate gradients, preconditioned by M, the information of the susceptible. They stop short where the curvature is
 * negative, which still leads uphill. */
static void solve(const pl_likelihood *self, double *x) {
    const histories *h = (const histories *)self;
    const int size = (int)self->size;
    double *z = h->by_theta, *residual = z + size, *direction = residual + size, *times_m = direction + size;
    memcpy(residual, x, self->size * sizeof *x);
    memset(x, 0, self->size * sizeof *x);
    memset(direction, 0, 2 * self->size * sizeof *x);
    double first = 0, last = INFINITY;
    for (int step = 0; step < MOST_CONJUGATE_STEPS; step++) {
        h->susceptible->call->solve(h->susceptible, memcpy(z, residual, self->size * sizeof *z));
        double left = cblas_ddot(size, z, 1, residual, 1);
        first = step == 0 ? left : first;
        if (!(left > 1e-18 * first))
            return;
        for (int k = 0; k < size; k++) {
            direction[k] = z[k] + left / last * direction[k];
            times_m[k] = residual[k] + left / last * times_m[k];
        }
        last = left;
        const double *lost = lost_in_theta(h, (pl_predictors){0}, direction);
        double curvature = cblas_ddot(size, direction, 1, times_m, 1) - cblas_ddot(size, direction, 1, lost, 1);
        double length = curvature > 0 ? left / curvature : step == 0;
        cblas_daxpy(size, length, direction, 1, x, 1);
        if (!(curvature > 0))
            return;
        for (int k = 0; k < size; k++)
            residual[k] -= length * (times_m[k] - lost[k]);
    }
}

static void guess(pl_likelihood *self, pl_predictors predictors, double *theta) {
    pl_likelihood *inner = ((histories *)self)->susceptible;
    inner->call->guess(inner, predictors, theta);
}

/* Returns whether each patient has one row that starts at 0. */
static bool list_patients(histories *h, patient **numbered) {
    const pl_outcome *o = &h->common.outcome;
    bool sound = true;
    for (size_t i = 0; i < o->n; i++)
        if (!o->entry || o->entry[i] == 0) {
            patient **own = &numbered[(size_t)o->history[i] - 1];
            sound &= !*own;
            *own = &h->patient[h->count++];
            (*own)->first = i;
        }
    for (size_t i = 0; sound && i < o->n; i++) {
        h->of_row[i] = numbered[(size_t)o->history[i] - 1];
        if (!h->of_row[i])
            return false;
        h->of_row[i]->failed |= o->event[i] != 0;
        h->of_row[i]->cured |= h->common.jump && o->time[i] > h->common.jump[h->common.size - 1];
    }
    return sound;
}

pl_status pl_chain(pl_context *context, pl_arena *arena, pl_likelihood common, pl_likelihood **likelihood) {
    static const pl_likelihood_calls CALLS = {evaluate, score,  inform, information,     solve,
                                              collect,  expand, guess,  .couple = couple};
    const size_t n = common.outcome.n;
    const double *history = common.outcome.history;
    histories *h = PL_NEW(arena, histories, 1);
    patient **numbered = PL_NEW(arena, patient *, (size_t)history[cblas_idamax((int)n, history, 1)]);
    pl_likelihood inner = common;
    inner.weight = pl_rows_new(arena, n);
    inner.rows = pl_derivatives_new(arena, n);
    if (arena->failed)
        return pl_out_of_memory(context);
    *h = (histories){common, .without_cure = *common.clock, .patient = PL_NEW(arena, patient, n),
                     .of_row = PL_NEW(arena, patient *, n), .by_row = pl_rows_new(arena, n)};
    h->without_cure.model.cure = &pl_cure_none;
    inner.clock = &h->without_cure;
    memcpy(inner.weight, common.weight, n * sizeof(double));
    h->susceptible =
        pl_model_has_steps(&common.clock->model) ? pl_fuse_entries(arena, inner) : pl_compose(arena, inner);
    if (!h->susceptible)
        return pl_out_of_memory(context);
    h->common.call = &CALLS;
    h->common.size = h->susceptible->size;
    h->common.jump = h->susceptible->jump;
    h->common.row_score = h->susceptible->row_score ? h->row_score : NULL;
    for (size_t k = 0; h->common.row_score && k < common.size; k++)
        h->row_score[k] = pl_rows_new(arena, n);
    h->by_theta = PL_NEW(arena, double, 4 * h->common.size);
    if (arena->failed)
        return pl_out_of_memory(context);
    *likelihood = &h->common;
    return list_patients(h, numbered) ? PL_OK
                                      : pl_fail(context, PL_BAD_INPUT, "each history needs one row that starts at 0");
}
