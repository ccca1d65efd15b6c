#include "solve/regression.h"

#include <cblas.h>
#include <string.h>

enum { SHIFTS_AN_INVERSE = 64, ROWS_AT_ONCE = 1024 };

static size_t first_of(const pl_regression *self, int part) {
    return part == PL_INCIDENCE ? 0 : self->design.width[PL_INCIDENCE];
}

static double *column_of(const pl_regression *self, size_t j) {
    return self->design.x + j * self->design.padded;
}

PL_VECTORIZED static double value_at(void *data, double *parameters) {
    pl_regression *self = data;
    for (int part = 0; part < PL_PARTS; part++) {
        const double *sum = self->offset.part[part];
        double *predictor = self->predictors.part[part];
        size_t first = first_of(self, part);
        for (size_t j = first; j < first + self->design.width[part]; j++, sum = predictor) {
            const double coefficient = parameters[j], *x = column_of(self, j);
#pragma omp simd
            for (size_t i = 0; i < self->design.padded; i++)
                predictor[i] = sum[i] + coefficient * x[i];
        }
    }
    return self->likelihood->call->evaluate(self->likelihood, self->predictors, parameters + self->columns);
}

PL_VECTORIZED void pl_regression_project(const pl_regression *self, pl_predictors vectors, double *products) {
    for (size_t j = 0; j < self->columns; j++)
        products[j] = pl_dot(self->design.padded, column_of(self, j), vectors.part[j >= first_of(self, PL_LATENCY)]);
}

static void find_score(pl_regression *self) {
    pl_regression_project(self, self->likelihood->rows.slope, self->score);
    self->likelihood->call->score(self->likelihood, self->score + self->columns);
}

/* Adds some rows' share of the block whose rows belong to one part and whose columns to the same or an earlier one. */
PL_VECTORIZED static void add_block(pl_regression *self, int below, int beside, size_t start, size_t count) {
    const double *curvature = self->likelihood->rows.curvature[below + beside] + start;
    const size_t top = first_of(self, below), left = first_of(self, beside), width = self->design.width[beside];
    for (size_t j = 0; j < width; j++) {
        const double *x = column_of(self, left + j) + start;
        double *weighted = self->weighted + j * count;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            weighted[i] = curvature[i] * x[i];
    }
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)self->design.width[below], (int)width, (int)count, 1,
                column_of(self, top) + start, (int)self->design.padded, self->weighted, (int)count, 1,
                self->curvature.information + left * self->size + top, (int)self->size);
}

static void find_information(pl_regression *self) {
    pl_likelihood *likelihood = self->likelihood;
    const size_t size = self->size, columns = self->columns, padded = self->design.padded;
    double *information = memset(self->curvature.information, 0, size * size * sizeof(double));
    likelihood->call->inform(likelihood, 1);
    for (size_t start = 0; start < padded && !likelihood->call->couple; start += ROWS_AT_ONCE)
        for (int below = 0; below < PL_PARTS; below++)
            for (int beside = 0; beside <= below; beside++)
                add_block(self, below, beside, start, pl_smaller(ROWS_AT_ONCE, padded - start));
    likelihood->call->information(likelihood, information + columns * (size + 1), size);
    for (size_t j = 0; j < columns; j++) {
        pl_predictors change = {{NULL, NULL}};
        change.part[j >= first_of(self, PL_LATENCY)] = column_of(self, j);
        if (likelihood->call->couple) {
            pl_likelihood_curve(likelihood, change, self->product);
            pl_regression_project(self, self->product, information + j * size);
        }
        likelihood->call->collect(likelihood, change, information + j * size + columns);
        information[j * (size + 1)] += self->design.redundant[j];
    }
    if (self->penalty_information)
        cblas_daxpy((int)(size * size), 1, self->penalty_information, 1, information, 1);
}

void pl_regression_differentiate(pl_regression *self) {
    find_score(self);
    find_information(self);
}

/* One correction can follow a shift. If more are needed, the inverse is out of date. */
static double direct(void *data, int iteration, double *step) {
    pl_regression *self = data;
    find_score(self);
    if (self->age < self->lifetime) {
        double decrement = pl_curvature_step(&self->curvature, self->score, step);
        if (iteration < 2 || decrement < self->newton.tolerance)
            return decrement;
    }
    find_information(self);
    self->age = 0;
    return pl_curvature_invert(&self->curvature) ? pl_curvature_step(&self->curvature, self->score, step) : NAN;
}

void pl_regression_adopt(pl_regression *self, const double *estimates) {
    for (size_t j = 0; j < self->columns; j++)
        self->parameters[j] = self->design.redundant[j] ? 0 : estimates[j];
    pl_clock_adopt(self->likelihood->clock, estimates + self->columns, self->theta);
}

pl_newton_stop pl_regression_maximize(pl_context *context, pl_regression *self) {
    self->lifetime = 0;
    return pl_newton_maximize(context, &self->newton, self->parameters);
}

/* Foresees the score to first order, so that one evaluation usually finds the parameters already at their maximum. */
PL_VECTORIZED bool pl_regression_shift(pl_regression *self, pl_predictors change) {
    double *step = self->newton.step, *fall = self->newton.trial;
    pl_predictors product = self->product;
    for (int part = 0; part < PL_PARTS; part++) {
        double *offset = self->offset.part[part];
        const double *by = change.part[part];
#pragma omp simd
        for (size_t i = 0; i < self->design.padded; i++)
            offset[i] += by[i];
        product.part[part] = self->design.width[part] > 0 ? product.part[part] : NULL;
    }
    pl_likelihood_curve(self->likelihood, change, product);
    pl_regression_project(self, product, fall);
    self->likelihood->call->collect(self->likelihood, change, fall + self->columns);
    for (size_t j = 0; j < self->size; j++)
        step[j] = self->score[j] - fall[j];
    pl_curvature_step(&self->curvature, step, step);
    double share = pl_newton_trusted_share(&self->newton, self->parameters);
    for (size_t j = 0; j < self->size && share == 1; j++)
        self->parameters[j] += step[j];
    self->age++;
    self->lifetime = SHIFTS_AN_INVERSE;
    return pl_newton_maximize(NULL, &self->newton, self->parameters) == PL_NEWTON_CONVERGED;
}

pl_regression *pl_regression_new(pl_arena *arena, const pl_design *design, pl_likelihood *likelihood) {
    pl_design own = *design;
    bool cure = pl_model_has_cure(&likelihood->clock->model);
    if (!cure) {
        own.x += own.width[PL_INCIDENCE] * own.padded;
        own.redundant += own.width[PL_INCIDENCE];
        own.width[PL_INCIDENCE] = 0;
    }
    size_t columns = own.width[PL_INCIDENCE] + own.width[PL_LATENCY], size = columns + likelihood->size;
    pl_regression *self = PL_NEW(arena, pl_regression, 1);
    pl_regression made = {own,
                          likelihood,
                          columns,
                          size,
                          .parameters = PL_NEW(arena, double, size),
                          .offset = pl_predictors_new(arena, own.n),
                          .predictors = pl_predictors_new(arena, own.n),
                          .score = PL_NEW(arena, double, size),
                          .curvature = pl_curvature_new(arena, size),
                          .newton = pl_newton_new(arena, (pl_newton){value_at, direct, self, size, .tolerance = 1e-9,
                                                                     .noise = 1e-13 * likelihood->total_weight}),
                          .product = pl_predictors_new(arena, own.n),
                          .weighted = PL_NEW(arena, double, (columns * pl_smaller(ROWS_AT_ONCE, own.padded)))};
    if (arena->failed)
        return NULL;
    *self = made;
    self->theta = self->parameters + columns;
    for (int part = 0; part < PL_PARTS; part++)
        if (own.width[part] == 0)
            self->predictors.part[part] = self->offset.part[part];
    double intercept = pl_likelihood_start(likelihood, self->theta);
    if (cure)
        self->parameters[0] = intercept;
    return self;
}

pl_status pl_regression_open(pl_context *context, pl_arena *arena, const pl_problem *problem, const pl_clock *clock,
                             pl_regression **regression) {
    pl_likelihood *likelihood;
    pl_design design;
    pl_status status = pl_likelihood_open(context, arena, clock, &problem->outcome,
                                          (pl_likelihood_options){.held_out = problem->held_out}, &likelihood);
    if (status == PL_OK)
        status = pl_design_open(context, arena, problem, pl_model_has_cure(&clock->model), &design);
    if (status != PL_OK)
        return status;
    *regression = pl_regression_new(arena, &design, likelihood);
    return *regression ? PL_OK : pl_out_of_memory(context);
}
