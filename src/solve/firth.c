#include "solve/firth.h"

#include "likelihood/cure.h"
#include "likelihood/law.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { ITERATIONS_A_HESSIAN = 6, MOST_TRIALS = 60, NOTHING_HELD = -1 };

static const double DIFFERENCE = 1e-4;
static const double ROOT_TOLERANCE = 1e-6; /* of the root of the likelihood ratio, at a limit */

/* One part's share of the penalty. */
typedef struct {
    size_t width;
    double *x, *work; /* padded columns */
    double *factor;
    double *weight;   /* each row's information in the predictor */
    double *leverage; /* the determinant's logarithm rises by this much for each unit of that */
} block;

typedef struct {
    pl_regression *regression;
    pl_likelihood *susceptible;
    block part[PL_PARTS];
    pl_predictors moved, slope;
    double *point, *gradient, *above, *hessian, *best;
    ptrdiff_t held; /* the parameter that a profile fixes */
    pl_newton newton;
} penalized;

const char *pl_firth_fault(const pl_model *model, const pl_outcome *outcome) {
    if (!model->cure->proportional || model->law->parameters > 0)
        return "Firth's penalty needs a mixture or no cure, and a law without further shape parameters";
    return outcome->entry || outcome->background ? "Firth's penalty cannot take late entry or background mortality"
                                                 : NULL;
}

static bool find_weights(penalized *self, pl_predictors at, double *theta) {
    pl_likelihood *whole = self->regression->likelihood, *susceptible = self->susceptible;
    const bool cure = whole != susceptible;
    bool finite = isfinite(whole->call->evaluate(whole, at, theta)) &&
                  (!cure || isfinite(susceptible->call->evaluate(susceptible, at, theta)));
    for (size_t i = 0; i < whole->outcome.n; i++) {
        double w = whole->weight[i], prior = cure ? 1 / (1 + exp(-at.part[PL_INCIDENCE][i])) : 1;
        double chance = cure && w > 0 ? fmax(prior + whole->rows.slope.part[PL_INCIDENCE][i] / w, 0) : 1;
        /* Far in the tail, rounding in the chance would meet an enormous curvature. */
        chance = chance < 1e-12 * prior ? 0 : chance;
        self->part[PL_INCIDENCE].weight[i] = w * prior * (1 - prior);
        self->part[PL_LATENCY].weight[i] = chance * fmax(susceptible->rows.curvature[2 * PL_LATENCY][i], 0);
    }
    return finite;
}

static double half_log_determinant(block *b, size_t padded) {
    const int width = (int)b->width;
    for (size_t j = 0; j < b->width; j++)
        for (size_t i = 0; i < padded; i++)
            b->work[j * padded + i] = b->weight[i] * b->x[j * padded + i];
    if (width == 0)
        return 0;
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, width, (int)padded, 1, b->x, (int)padded, b->work,
                (int)padded, 0, b->factor, width);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', width, b->factor, width) != 0)
        return -INFINITY;
    double sum = 0;
    for (size_t j = 0; j < b->width; j++)
        sum += log(b->factor[j * (b->width + 1)]);
    return sum;
}

static void find_leverages(block *b, size_t padded) {
    memset(b->leverage, 0, padded * sizeof(double));
    if (b->width == 0)
        return;
    memcpy(b->work, b->x, b->width * padded * sizeof(double));
    cblas_dtrsm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, (int)padded, (int)b->width, 1,
                b->factor, (int)b->width, b->work, (int)padded);
    for (size_t j = 0; j < b->width; j++)
        for (size_t i = 0; i < padded; i++)
            b->leverage[i] += b->work[j * padded + i] * b->work[j * padded + i];
}

static double value_at(void *data, double *point) {
    penalized *self = data;
    pl_regression *r = self->regression;
    double value = r->newton.value(r, point);
    memmove(self->point, point, r->size * sizeof *point);
    if (!find_weights(self, r->predictors, point + r->columns))
        return -INFINITY;
    for (block *b = self->part; b < self->part + PL_PARTS; b++)
        value += half_log_determinant(b, r->design.padded);
    return value;
}

/* Adds each row's part in one side of the penalty's central difference. */
static void add_side(penalized *self, pl_predictors at, double *theta, int side, double *rows) {
    find_weights(self, at, theta);
    for (const block *b = self->part; b < self->part + PL_PARTS; b++)
        cblas_dsbmv(CblasColMajor, CblasUpper, (int)self->regression->design.n, 0, side / (4 * DIFFERENCE), b->leverage,
                    1, b->weight, 1, 1, rows, 1);
}

/* The penalty's gradient at the point that was valued last. A row's weights depend on its own predictors alone, so one
 * shift of every row serves all of a part's columns. */
static void differentiate_penalty(penalized *self, double *gradient) {
    const pl_regression *r = self->regression;
    const size_t padded = r->design.padded;
    double theta[PL_MOST_BASELINE], *rows = self->slope.part[0];
    memcpy(theta, self->point + r->columns, r->likelihood->size * sizeof *theta);
    for (block *b = self->part; b < self->part + PL_PARTS; b++)
        find_leverages(b, padded);
    for (size_t k = 0; k < r->likelihood->size; k++) {
        memset(rows, 0, padded * sizeof *rows);
        for (int side = -1; side <= 1; side += 2) {
            theta[k] = self->point[r->columns + k] + side * DIFFERENCE;
            add_side(self, r->predictors, theta, side, rows);
        }
        theta[k] = self->point[r->columns + k];
        gradient[r->columns + k] = pl_sum(padded, rows);
    }
    for (int part = 0; part < PL_PARTS; part++) {
        pl_predictors at = r->predictors;
        at.part[part] = self->moved.part[part];
        memset(self->slope.part[part], 0, padded * sizeof(double));
        for (int side = -1; side <= 1; side += 2) {
            for (size_t i = 0; i < r->design.n; i++)
                at.part[part][i] = r->predictors.part[part][i] + side * DIFFERENCE;
            add_side(self, at, theta, side, self->slope.part[part]);
        }
    }
    pl_regression_project(r, self->slope, gradient);
}

/* Minus the penalty's second derivatives, around the point that was valued last. */
static void curve_penalty(penalized *self) {
    const size_t size = self->regression->size;
    const double step = 10 * DIFFERENCE;
    for (size_t j = 0; j < size; j++) {
        double kept = self->point[j], *column = self->hessian + j * size;
        self->point[j] = kept + step;
        value_at(self, self->point);
        differentiate_penalty(self, self->above);
        self->point[j] = kept - step;
        value_at(self, self->point);
        differentiate_penalty(self, column);
        self->point[j] = kept;
        for (size_t k = 0; k < size; k++)
            column[k] = (column[k] - self->above[k]) / (2 * step);
    }
    value_at(self, self->point);
}

static double direct(void *data, int iteration, double *step) {
    penalized *self = data;
    pl_regression *r = self->regression;
    if (iteration % ITERATIONS_A_HESSIAN == ITERATIONS_A_HESSIAN - 1)
        curve_penalty(self);
    differentiate_penalty(self, self->gradient);
    r->newton.value(r, self->point);
    pl_regression_differentiate(r);
    cblas_daxpy((int)r->size, 1, r->score, 1, self->gradient, 1);
    if (self->held != NOTHING_HELD) {
        self->gradient[self->held] = 0;
        pl_curvature_hold(&r->curvature, (size_t)self->held);
    }
    return pl_curvature_invert(&r->curvature) ? pl_curvature_step(&r->curvature, self->gradient, step) : NAN;
}

/* The root of the penalized likelihood ratio when the held parameter has this value, or NaN. The others start from
 * where they were last. */
static double root_of_ratio(penalized *self, double top, double value) {
    double *parameters = self->regression->parameters;
    parameters[self->held] = value;
    if (pl_newton_maximize(NULL, &self->newton, parameters) != PL_NEWTON_CONVERGED)
        return NAN;
    return sqrt(2 * fmax(top - self->newton.reached, 0));
}

/* How far the held parameter goes in a direction until that root is z, by secants that stay within what is known. */
static double distance_to_limit(penalized *self, double top, double z, double direction, double guess) {
    pl_regression *r = self->regression;
    double inside = 0, outside = INFINITY, last = 0, last_root = 0, distance = guess;
    memcpy(r->parameters, self->best, r->size * sizeof(double));
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        double root = root_of_ratio(self, top, self->best[self->held] + direction * distance);
        if (fabs(root - z) < ROOT_TOLERANCE * z || outside - inside < ROOT_TOLERANCE * inside)
            return distance;
        if (isnan(root))
            memcpy(r->parameters, self->best, r->size * sizeof(double));
        *(root < z ? &inside : &outside) = distance;
        double next = distance + (z - root) * (distance - last) / (root - last_root);
        last = distance, last_root = root;
        double farthest = fmin(outside, 2 * distance);
        distance = next > inside && next < farthest ? next : isinf(outside) ? farthest : (inside + outside) / 2;
    }
    return INFINITY;
}

static void profile_column(penalized *self, double top, double z, double error, pl_profile_interval *found) {
    pl_regression *r = self->regression;
    double estimate = self->best[self->held], guess = fmin(z * error, 2);
    found->lower = estimate - distance_to_limit(self, top, z, -1, guess);
    found->upper = estimate + distance_to_limit(self, top, z, 1, guess);
    memcpy(r->parameters, self->best, r->size * sizeof(double));
    found->chi2 = pow(root_of_ratio(self, top, 0), 2);
}

/* A part's columns that are not redundant, and for the latency its level. */
static block open_block(pl_arena *arena, const pl_design *design, int part) {
    const size_t padded = design->padded, first = part == PL_LATENCY ? design->width[PL_INCIDENCE] : 0;
    const size_t most = design->width[part] + 1;
    block b = {0,
               PL_NEW(arena, double, (most * padded)),
               PL_NEW(arena, double, (most * padded)),
               PL_NEW(arena, double, (most * most)),
               pl_rows_new(arena, design->n),
               pl_rows_new(arena, design->n)};
    for (size_t j = first; !arena->failed && j < first + design->width[part]; j++)
        if (!design->redundant[j])
            memcpy(b.x + b.width++ * padded, design->x + j * padded, padded * sizeof(double));
    for (size_t i = 0; !arena->failed && part == PL_LATENCY && i < design->n; i++)
        b.x[b.width * padded + i] = 1;
    b.width += part == PL_LATENCY;
    return b;
}

pl_status pl_firth(pl_context *context, pl_arena *scratch, pl_regression *r, pl_likelihood *susceptible, double z,
                   pl_maximum *fit) {
    const size_t size = r->size;
    double *error = PL_NEW(scratch, double, size);
    penalized self = {r,
                      susceptible,
                      {open_block(scratch, &r->design, PL_INCIDENCE), open_block(scratch, &r->design, PL_LATENCY)},
                      pl_predictors_new(scratch, r->design.n),
                      pl_predictors_new(scratch, r->design.n),
                      .point = PL_NEW(scratch, double, size),
                      .gradient = PL_NEW(scratch, double, size),
                      .above = PL_NEW(scratch, double, size),
                      .hessian = PL_NEW(scratch, double, (size * size)),
                      .best = PL_NEW(scratch, double, size),
                      .held = NOTHING_HELD};
    self.newton = pl_newton_new(scratch, (pl_newton){value_at, direct, &self, size, .tolerance = r->newton.tolerance,
                                                     .noise = r->newton.noise});
    if (scratch->failed)
        return pl_out_of_memory(context);
    r->penalty_information = self.hessian;
    pl_newton_stop ending = pl_newton_maximize(context, &self.newton, r->parameters);
    fit->stop = ending == PL_NEWTON_CONVERGED  ? PL_AT_MAXIMUM
                : ending == PL_NEWTON_DIVERGED ? PL_UNBOUNDED
                                               : PL_STALLED;
    if (ending != PL_NEWTON_CONVERGED)
        return ending == PL_NEWTON_CANCELLED ? PL_CANCELLED : PL_OK;
    pl_newton_advance(&self.newton, r->parameters);
    const double top = self.newton.reached;
    memcpy(self.best, r->parameters, size * sizeof(double));
    for (size_t j = 0; j < size; j++)
        error[j] = cblas_dnrm2((int)size, r->curvature.root + j, (int)size);
    for (size_t j = 0; j < r->columns && z > 0; j++) {
        if (pl_progress(context, (double)j / (double)r->columns) != PL_OK)
            return PL_CANCELLED;
        self.held = (ptrdiff_t)j;
        if (!r->design.redundant[j])
            profile_column(&self, top, z, error[j], &fit->profile[j]);
    }
    memcpy(r->parameters, self.best, size * sizeof(double));
    value_at(&self, r->parameters);
    curve_penalty(&self);
    fit->loglik = r->newton.value(r, r->parameters);
    fit->penalized_loglik = top;
    return PL_OK;
}
