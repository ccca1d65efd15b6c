/* The mixture for patients whose latency covariates change, so that each has a row for every stretch of follow-up.
 *
 * With L the sum of a patient's rows in the model without cure, an event adds log(pi) + L, and a censoring
 * log(1 - pi + pi exp(L)). Given q, the chance of being susceptible, the derivatives are those of the rows weighted by
 * q, less one outer product for each patient: q (1 - q) g g', where g is the gradient of eta + L. */
#include "likelihood/cure.h"
#include "likelihood/likelihood.h"

#include <lapacke.h>
#include <string.h>

typedef struct {
    size_t first; /* the row that starts at 0, which has the incidence predictor, the weight and the value */
    bool failed;
    double loglik, susceptible, doubt; /* L, q, and the weighted q (1 - q) */
    double by_theta[PL_MOST_BASELINE], along;
} patient;

typedef struct {
    pl_likelihood common;
    pl_likelihood *susceptible;
    pl_clock without_cure;
    size_t count;
    patient *patient, **of_row;
    double *by_risk, *observed; /* each row's slope without its weight, and its curvature with it */
    double *row_score[PL_MOST_BASELINE], share;
    double block[PL_MOST_BASELINE * PL_MOST_BASELINE], factor[PL_MOST_BASELINE * PL_MOST_BASELINE];
} histories;

static double log_one_plus_exp(double x) {
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static void mix(pl_likelihood *self, patient *p, double eta) {
    double w = self->weight[p->first], prior = 1 / (1 + exp(-eta)), odds = eta + p->loglik;
    p->susceptible = p->failed ? 1 : fmax(1 / (1 + exp(-odds)), 1e-200); /* a row without weight would be skipped */
    p->doubt = w * p->susceptible * (1 - p->susceptible);
    self->rows.value[p->first] = (p->failed ? odds : log_one_plus_exp(odds)) - log_one_plus_exp(eta);
    self->rows.slope.part[PL_INCIDENCE][p->first] = w * (p->susceptible - prior);
    self->rows.curvature[2 * PL_INCIDENCE][p->first] = w * prior * (1 - prior);
}

static double evaluate(pl_likelihood *self, pl_predictors predictors, double *theta) {
    histories *h = (histories *)self;
    pl_likelihood *inner = h->susceptible;
    const size_t n = self->outcome.n;
    h->share = 1;
    memcpy(inner->weight, self->weight, n * sizeof(double));
    if (!isfinite(inner->call->evaluate(inner, predictors, theta)))
        return -INFINITY;
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        p->loglik = 0;
    for (size_t i = 0; i < n; i++)
        h->of_row[i]->loglik += inner->rows.value[i];
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        mix(self, p, predictors.part[PL_INCIDENCE][p->first]);
    for (size_t i = 0; i < n; i++) {
        double q = h->of_row[i]->susceptible, slope = inner->rows.slope.part[PL_LATENCY][i];
        h->by_risk[i] = self->weight[i] > 0 ? slope / self->weight[i] : 0;
        inner->weight[i] *= q;
        self->rows.slope.part[PL_LATENCY][i] = q * slope;
        self->rows.curvature[2 * PL_LATENCY][i] = h->observed[i] = q * inner->rows.curvature[2 * PL_LATENCY][i];
    }
    return pl_dot(pl_padded(n), self->weight, self->rows.value);
}

static void score(pl_likelihood *self, double *sums) {
    histories *h = (histories *)self;
    h->susceptible->call->score(h->susceptible, sums);
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        memset(p->by_theta, 0, self->size * sizeof(double));
    for (size_t k = 0; k < self->size; k++)
        for (size_t i = 0; i < self->outcome.n; i++) {
            h->of_row[i]->by_theta[k] += h->susceptible->row_score[k][i];
            h->row_score[k][i] = h->of_row[i]->susceptible * h->susceptible->row_score[k][i];
        }
}

/* A share of 0 leaves the rows' curvatures where they are positive, and the outer products of the patients' scores. */
static bool inform(pl_likelihood *self, double share) {
    histories *h = (histories *)self;
    const size_t size = self->size;
    h->share = share;
    for (size_t i = 0; i < self->outcome.n; i++)
        self->rows.curvature[2 * PL_LATENCY][i] = h->observed[i] * (h->observed[i] < 0 ? share : 1);
    h->susceptible->call->information(h->susceptible, h->block, size);
    for (size_t k = 0; k < size; k++)
        for (size_t j = k; j < size; j++) {
            double *entry = &h->block[k * size + j];
            *entry = share * *entry + (j == k ? (1 - share) * 1e-9 : 0);
            for (const patient *p = h->patient; p < h->patient + h->count; p++)
                *entry += ((1 - share) * self->weight[p->first] * p->susceptible - share * p->doubt) * p->by_theta[j] *
                          p->by_theta[k];
        }
    memcpy(h->factor, h->block, size * size * sizeof(double));
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)size, h->factor, (int)size) == 0;
}

static void information(const pl_likelihood *self, double *block, size_t stride) {
    int size = (int)self->size;
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', size, size, ((const histories *)self)->block, size, block, (int)stride);
}

static void solve(const pl_likelihood *self, double *x) {
    int size = (int)self->size;
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', size, 1, ((const histories *)self)->factor, size, x, size);
}

/* Sets each patient's `along` to g times a change in the predictors. */
static void project(const histories *h, pl_predictors change) {
    for (patient *p = h->patient; p < h->patient + h->count; p++)
        p->along = change.part[PL_INCIDENCE] ? change.part[PL_INCIDENCE][p->first] : 0;
    for (size_t i = 0; change.part[PL_LATENCY] && i < h->common.outcome.n; i++)
        h->of_row[i]->along += h->by_risk[i] * change.part[PL_LATENCY][i];
}

/* Adds g, times each patient's doubt and `along`, and this factor. */
static void spread(const histories *h, double factor, pl_predictors rows) {
    for (const patient *p = h->patient; rows.part[PL_INCIDENCE] && p < h->patient + h->count; p++)
        rows.part[PL_INCIDENCE][p->first] += factor * p->doubt * p->along;
    for (size_t i = 0; rows.part[PL_LATENCY] && i < h->common.outcome.n; i++)
        rows.part[PL_LATENCY][i] += factor * h->of_row[i]->doubt * h->of_row[i]->along * h->by_risk[i];
}

static void couple(const pl_likelihood *self, pl_predictors change, pl_predictors product) {
    const histories *h = (const histories *)self;
    project(h, change);
    spread(h, -h->share, product);
}

static void collect(pl_likelihood *self, pl_predictors change, double *fall) {
    const histories *h = (const histories *)self;
    h->susceptible->call->collect(h->susceptible, change, fall);
    project(h, change);
    for (size_t k = 0; k < self->size; k++) {
        for (const patient *p = h->patient; p < h->patient + h->count; p++)
            fall[k] -= p->doubt * p->along * p->by_theta[k];
        fall[k] *= h->share;
    }
}

static void expand(pl_likelihood *self, const double *change, pl_predictors slopes) {
    const histories *h = (const histories *)self;
    double kept[PL_MOST_BASELINE];
    for (size_t k = 0; k < self->size; k++)
        kept[k] = h->share * change[k];
    h->susceptible->call->expand(h->susceptible, kept, slopes);
    for (patient *p = h->patient; p < h->patient + h->count; p++) {
        p->along = 0;
        for (size_t k = 0; k < self->size; k++)
            p->along += p->by_theta[k] * kept[k];
    }
    spread(h, 1, slopes);
}

static size_t highest_number(const pl_outcome *o) {
    double highest = 0;
    for (size_t i = 0; i < o->n; i++)
        highest = fmax(highest, o->history[i]);
    return (size_t)highest;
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
    }
    return sound;
}

pl_status pl_chain(pl_context *context, pl_arena *arena, pl_likelihood common, pl_likelihood **likelihood) {
    static const pl_likelihood_calls CALLS = {evaluate, score,  inform, information, solve,
                                              collect,  expand, NULL,   couple};
    const size_t n = common.outcome.n;
    size_t starts = 0;
    for (size_t i = 0; i < n; i++)
        starts += !common.outcome.entry || common.outcome.entry[i] == 0;
    histories *h = PL_NEW(arena, histories, 1);
    patient **numbered = PL_NEW(arena, patient *, highest_number(&common.outcome));
    if (arena->failed)
        return pl_out_of_memory(context);
    *h = (histories){common,
                     .without_cure = *common.clock,
                     .patient = PL_NEW(arena, patient, starts),
                     .of_row = PL_NEW(arena, patient *, n),
                     .by_risk = pl_rows_new(arena, n),
                     .observed = pl_rows_new(arena, n)};
    h->common.call = &CALLS;
    h->common.row_score = h->row_score;
    for (size_t k = 0; k < common.size; k++)
        h->row_score[k] = pl_rows_new(arena, n);
    h->without_cure.model.cure = &pl_cure_none;
    common.clock = &h->without_cure;
    common.weight = pl_rows_new(arena, n);
    common.rows = pl_derivatives_new(arena, n);
    h->susceptible = arena->failed ? NULL : pl_compose(arena, common);
    if (!h->susceptible)
        return pl_out_of_memory(context);
    *likelihood = &h->common;
    return list_patients(h, numbered) ? PL_OK
                                      : pl_fail(context, PL_BAD_INPUT, "each history needs one row that starts at 0");
}
