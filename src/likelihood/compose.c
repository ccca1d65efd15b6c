/* The likelihood of any outcome under any law, smooth baseline and kind of cure.
 *
 * A row's derivatives are taken in its own variables: the two predictors, then the linear parameters. The others, such
 * as the shape of an incomplete gamma function, have no usable derivative, so theirs come from central differences. */
#include "likelihood/likelihood.h"

#include "likelihood/points.h"

#include <assert.h>
#include <lapacke.h>
#include <string.h>

enum { MOST_VARIABLES = PL_PARTS + PL_MOST_KNOTS };

static const double DIFFERENCE = 1e-3;

/* Everything in theta, by row and in total. */
typedef struct {
    double *score[PL_MOST_BASELINE];
    pl_predictors cross[PL_MOST_BASELINE];                  /* minus the derivatives of the rows' slopes */
    double information[PL_MOST_BASELINE][PL_MOST_BASELINE]; /* the lower triangle, by row */
} in_theta;

typedef struct {
    pl_likelihood common;
    pl_points points;
    double theta[PL_MOST_BASELINE], share;
    bool differentiated;
    in_theta by;
    pl_derivatives spare;
    double factor[PL_MOST_BASELINE * PL_MOST_BASELINE];
} composed;

typedef struct {
    double value, slope[MOST_VARIABLES], curvature[MOST_VARIABLES][MOST_VARIABLES]; /* the lower triangle */
} row_terms;

/* Adds a share of a point's derivatives in the first `count` variables, and leaves its whole slope in `slope`. */
PL_INLINE void add_point(const composed *c, size_t m, double share, size_t count, row_terms *row, double *slope) {
    const pl_points *p = &c->points;
    const size_t width = c->common.clock->linear + 1;
    const bool density = m < p->begin[PL_SURVIVAL];
    const double stretch = p->stretch ? p->stretch[m] : 1;
    double by_u = p->chance.slope.part[PL_LATENCY][m], in_u = p->chance.curvature[2 * PL_LATENCY][m];
    double moves[MOST_VARIABLES], speeds[MOST_VARIABLES], pace = density && count > PL_PARTS ? 1 / p->speed[m] : 0;
    slope[PL_INCIDENCE] = p->chance.slope.part[PL_INCIDENCE][m];
    row->slope[PL_INCIDENCE] += share * slope[PL_INCIDENCE];
    row->curvature[0][0] += share * p->chance.curvature[2 * PL_INCIDENCE][m];
    for (size_t a = PL_LATENCY; a < count; a++) { /* each moves u, and the logarithm of its speed */
        moves[a] = stretch * (a == PL_LATENCY ? 1 : p->column[m * width + a - PL_PARTS]);
        speeds[a] = a == PL_LATENCY || !density ? 0 : pace * p->slope[m * width + a - PL_PARTS];
        slope[a] = by_u * moves[a] + speeds[a];
        row->slope[a] += share * slope[a];
        row->curvature[a][PL_INCIDENCE] += share * p->chance.curvature[PL_BETWEEN][m] * moves[a];
        for (size_t b = PL_LATENCY; b <= a; b++)
            row->curvature[a][b] += share * (in_u * moves[a] * moves[b] + speeds[a] * speeds[b]);
    }
}

PL_INLINE void find_row(const composed *c, size_t i, size_t linear, row_terms *row) {
    assert(linear <= PL_MOST_KNOTS);
    const size_t count = PL_PARTS + linear;
    const pl_row_points at = c->points.of_row[i];
    const double *value = c->points.chance.value;
    double share = 0, first[MOST_VARIABLES], second[MOST_VARIABLES]; /* the second point's share of the row's chance */
    row->value = value[at.first];
    for (size_t a = 0; a < count; a++) {
        row->slope[a] = 0;
        for (size_t b = 0; b <= a; b++)
            row->curvature[a][b] = 0;
    }
    if (at.second != PL_NO_POINT && at.second >= c->points.begin[PL_PENDING]) {
        double within = -expm1(value[at.second] - value[at.first]);
        row->value += log(within);
        share = 1 - 1 / within;
    } else if (at.second != PL_NO_POINT) {
        double odds = log(c->common.outcome.background[i]) + value[at.second] - value[at.first];
        double small = exp(-fabs(odds));
        row->value += fmax(odds, 0) + log1p(small);
        share = (odds > 0 ? 1 : small) / (1 + small);
    }
    add_point(c, at.first, 1 - share, count, row, first);
    if (at.second != PL_NO_POINT) {
        add_point(c, at.second, share, count, row, second);
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b <= a; b++)
                row->curvature[a][b] -= share * (1 - share) * (first[a] - second[a]) * (first[b] - second[b]);
    }
    if (at.entry != PL_NO_POINT) {
        row->value -= value[at.entry];
        add_point(c, at.entry, -1, count, row, second);
    }
}

/* Sets the rows from the points, and returns the log-likelihood. */
PL_VECTORIZED static double fill_rows(const composed *c, pl_derivatives out) {
    double loglik = 0;
    for (const uint32_t *next = c->points.order; next < c->points.order + c->common.outcome.n; next++) {
        size_t i = *next;
        row_terms row;
        find_row(c, i, 0, &row);
        double w = c->common.weight[i];
        out.value[i] = row.value;
        if (w == 0)
            continue;
        pl_set_derivatives(out, i, row.value, w * row.slope[0], w * row.slope[1], w * row.curvature[0][0],
                           w * row.curvature[1][0], w * row.curvature[1][1]);
        loglik += w * row.value;
    }
    return isfinite(loglik) ? loglik : -INFINITY;
}

static double evaluate(pl_likelihood *self, pl_predictors predictors, double *theta) {
    composed *c = (composed *)self;
    const pl_clock *clock = self->clock;
    for (size_t k = 0; k < clock->size; k++)
        theta[k] = pl_clock_confine(clock, k, theta[k]);
    memcpy(c->theta, theta, self->size * sizeof *theta);
    c->differentiated = false;
    c->share = 1;
    for (size_t k = 0; k < self->size; k++)
        if (!isfinite(theta[k]))
            return -INFINITY;
    pl_points_place(&c->points, predictors);
    pl_points_evaluate(&c->points, clock, theta);
    return fill_rows(c, self->rows);
}

PL_INLINE void differentiate_linear(composed *c, size_t linear) {
    double information[PL_MOST_KNOTS][PL_MOST_KNOTS] = {0};
    for (const uint32_t *next = c->points.order; next < c->points.order + c->common.outcome.n; next++) {
        size_t i = *next;
        double w = c->common.weight[i];
        if (w == 0)
            continue;
        row_terms row;
        find_row(c, i, linear, &row);
        for (size_t k = 0; k < linear; k++) {
            const double *curvature = row.curvature[PL_PARTS + k];
            c->by.score[k][i] = row.slope[PL_PARTS + k];
            for (int part = 0; part < PL_PARTS; part++)
                c->by.cross[k].part[part][i] = w * curvature[part];
            for (size_t l = 0; l <= k; l++)
                information[k][l] += w * curvature[PL_PARTS + l];
        }
    }
    for (size_t k = 0; k < linear; k++)
        for (size_t l = 0; l <= k; l++)
            c->by.information[k][l] = information[k][l];
}

/* Evaluates the points a difference away in parameters j and l, on the given side. */
static void shift_points(composed *c, size_t j, size_t l, int side) {
    double theta[PL_MOST_BASELINE];
    memcpy(theta, c->theta, sizeof theta);
    theta[j] = c->theta[j] + side * DIFFERENCE;
    theta[l] = c->theta[l] + side * DIFFERENCE;
    pl_points_evaluate(&c->points, c->common.clock, theta);
}

/* Adds one side's part of the central differences in parameter j; the lower side comes first. */
PL_INLINE void add_difference(composed *c, size_t linear, size_t j, int side) {
    const pl_likelihood *self = &c->common;
    const double rate = side / (2 * DIFFERENCE);
    const bool kept = side > 0;
    shift_points(c, j, j, side);
    for (const uint32_t *next = c->points.order; next < c->points.order + self->outcome.n; next++) {
        size_t i = *next;
        double w = self->weight[i];
        if (w == 0)
            continue;
        row_terms row;
        find_row(c, i, linear, &row);
        double change = row.value - self->rows.value[i];
        c->by.score[j][i] = (kept ? c->by.score[j][i] : 0) + rate * change;
        for (int part = 0; part < PL_PARTS; part++)
            c->by.cross[j].part[part][i] = (kept ? c->by.cross[j].part[part][i] : 0) - rate * w * row.slope[part];
        for (size_t k = 0; k < linear; k++)
            c->by.information[j][k] -= rate * w * row.slope[PL_PARTS + k];
        c->by.information[j][j] -= w * change / (DIFFERENCE * DIFFERENCE);
    }
}

static double mixed_difference(composed *c, size_t j, size_t l) {
    double along = 0; /* the curvature when both move */
    for (int side = -1; side <= 1; side += 2) {
        shift_points(c, j, l, side);
        fill_rows(c, c->spare);
        for (size_t i = 0; i < c->common.outcome.n; i++)
            if (c->common.weight[i] > 0)
                along -= c->common.weight[i] * (c->spare.value[i] - c->common.rows.value[i]);
    }
    return (along / (DIFFERENCE * DIFFERENCE) - c->by.information[j][j] - c->by.information[l][l]) / 2;
}

/* A parameter that presses against its limit is held there: it gets no score, and a row of the identity. */
static void hold_at_limit(composed *c, size_t j) {
    const pl_clock *clock = c->common.clock;
    size_t padded = pl_padded(c->common.outcome.n);
    if (!pl_clock_at_limit(clock, j, c->theta[j], pl_dot(padded, c->common.weight, c->by.score[j])))
        return;
    memset(c->by.score[j], 0, padded * sizeof(double));
    for (int part = 0; part < PL_PARTS; part++)
        memset(c->by.cross[j].part[part], 0, padded * sizeof(double));
    for (size_t k = 0; k < clock->size; k++)
        c->by.information[j][k] = c->by.information[k][j] = j == k;
}

PL_INLINE void differentiate_all(composed *c, size_t linear) {
    differentiate_linear(c, linear);
    for (size_t j = linear; j < c->common.size; j++) {
        for (int side = -1; side <= 1; side += 2)
            add_difference(c, linear, j, side);
        for (size_t l = linear; l < j; l++)
            c->by.information[j][l] = mixed_difference(c, j, l);
    }
}

PL_VECTORIZED static void differentiate(composed *c) {
    const pl_clock *clock = c->common.clock;
    memset(c->by.information, 0, sizeof c->by.information);
    if (clock->linear == 2) /* the usual case, which the compiler can unroll */
        differentiate_all(c, 2);
    else
        differentiate_all(c, clock->linear);
    for (size_t j = 0; j < clock->size; j++)
        hold_at_limit(c, j);
    c->differentiated = true;
}

PL_VECTORIZED static void score(pl_likelihood *self, double *sums) {
    composed *c = (composed *)self;
    if (!c->differentiated)
        differentiate(c);
    for (size_t k = 0; k < self->size; k++)
        sums[k] = pl_dot(pl_padded(self->outcome.n), self->weight, c->by.score[k]);
}

/* Keeps this share of every curvature, and takes the rest from the outer products of the rows' scores. */
static void blend(composed *c, double share) {
    const pl_likelihood *self = &c->common;
    for (size_t k = 0; k < self->size; k++)
        for (size_t l = 0; l <= k; l++)
            c->by.information[k][l] = share * c->by.information[k][l] + (k == l ? (1 - share) * 1e-9 : 0);
    for (size_t i = 0; i < self->outcome.n; i++) {
        double w = self->weight[i], rest = 1 - share;
        const double slope[] = {self->rows.slope.part[PL_INCIDENCE][i], self->rows.slope.part[PL_LATENCY][i]};
        for (int pair = 0; pair < PL_PAIRS && w > 0; pair++)
            self->rows.curvature[pair][i] =
                share * self->rows.curvature[pair][i] + rest * slope[pair / 2] * slope[(pair + 1) / 2] / w;
        for (size_t k = 0; k < self->size; k++) {
            double own = c->by.score[k][i];
            for (int part = 0; part < PL_PARTS; part++)
                c->by.cross[k].part[part][i] = share * c->by.cross[k].part[part][i] + rest * slope[part] * own;
            for (size_t l = 0; l <= k; l++)
                c->by.information[k][l] += rest * w * own * c->by.score[l][i];
        }
    }
}

static void information(const pl_likelihood *self, double *block, size_t stride) {
    for (size_t k = 0; k < self->size; k++)
        for (size_t l = 0; l <= k; l++)
            block[l * stride + k] = ((const composed *)self)->by.information[k][l];
}

static bool inform(pl_likelihood *self, double share) {
    composed *c = (composed *)self;
    if (share > c->share) { /* the observed curvature is gone; the slopes stay, since a caller may have moved them */
        pl_derivatives out = self->rows;
        out.slope = c->spare.slope;
        pl_points_evaluate(&c->points, self->clock, c->theta);
        fill_rows(c, out);
        differentiate(c);
        c->share = 1;
    }
    if (share < c->share)
        blend(c, share / c->share);
    c->share = share;
    information(self, c->factor, self->size);
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)self->size, c->factor, (int)self->size) == 0;
}

static void solve(const pl_likelihood *self, double *x) {
    int size = (int)self->size;
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', size, 1, ((const composed *)self)->factor, size, x, size);
}

PL_VECTORIZED static void collect(pl_likelihood *self, pl_predictors change, double *fall) {
    const composed *c = (const composed *)self;
    for (size_t k = 0; k < self->size; k++) {
        fall[k] = 0;
        for (int part = 0; part < PL_PARTS; part++)
            if (change.part[part])
                fall[k] += pl_dot(pl_padded(self->outcome.n), c->by.cross[k].part[part], change.part[part]);
    }
}

PL_VECTORIZED static void expand(pl_likelihood *self, const double *change, pl_predictors slopes) {
    for (size_t k = 0; k < self->size; k++)
        for (int part = 0; part < PL_PARTS; part++) {
            const double *cross = ((const composed *)self)->by.cross[k].part[part], by = change[k];
            double *slope = slopes.part[part];
#pragma omp simd
            for (size_t i = 0; i < self->outcome.n; i++)
                slope[i] -= by * cross[i];
        }
}

static void raise_rows(pl_likelihood *self, const double *change, double *rise) {
    for (size_t i = 0; i < self->outcome.n; i++) {
        rise[i] = 0;
        for (size_t k = 0; k < self->size; k++)
            rise[i] += self->weight[i] * self->row_score[k][i] * change[k];
    }
}

static void sum_rows(pl_likelihood *self, const double *factor, double *sums) {
    for (size_t k = 0; k < self->size; k++) {
        sums[k] = 0;
        for (size_t i = 0; i < self->outcome.n; i++)
            sums[k] += self->weight[i] * self->row_score[k][i] * factor[i];
    }
}

pl_likelihood *pl_compose(pl_arena *arena, pl_likelihood common) {
    static const pl_likelihood_calls CALLS = {
        evaluate, score, inform, information, solve, collect, expand, .raise_rows = raise_rows, sum_rows};
    composed *c = PL_NEW(arena, composed, 1);
    if (!c || !pl_points_open(&c->points, arena, common.clock, &common.outcome))
        return NULL;
    c->common = common;
    c->common.call = &CALLS;
    c->common.row_score = c->by.score;
    c->spare = pl_derivatives_new(arena, common.outcome.n);
    for (size_t k = 0; k < common.size; k++) {
        c->by.score[k] = pl_rows_new(arena, common.outcome.n);
        c->by.cross[k] = pl_predictors_new(arena, common.outcome.n);
    }
    return arena->failed ? NULL : &c->common;
}
