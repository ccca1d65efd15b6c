#include "plateau/covariate.h"

#include "solve/curvature.h"
#include "solve/newton.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* The precision of a normal prior on each standardized coefficient, whose standard deviation is 5. */
static const double RIDGE = 0.04;

typedef struct {
    const pl_covariate_model *model;
    size_t size;
    double *design, *scaled; /* n x size: a constant, then the standardized columns */
    double *predictor, *residual, *point;
    pl_curvature curvature;
} regression;

static double value(void *data, double *point) {
    regression *self = data;
    const pl_covariate_model *model = self->model;
    int n = (int)model->n, size = (int)self->size;
    memcpy(self->point, point, self->size * sizeof *point);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, size, 1, self->design, n, point, 1, 0, self->predictor, 1);
    double sum = -RIDGE / 2 * cblas_ddot(size, point, 1, point, 1);
    for (size_t i = 0; i < model->n; i++) {
        double eta = self->predictor[i];
        double cumulant = model->logistic ? fmax(eta, 0) + log1p(exp(-fabs(eta))) : eta * eta / 2;
        sum += model->weight[i] * (model->response[i] * eta - cumulant);
    }
    return sum;
}

static double direct(void *data, int iteration, double *step) {
    (void)iteration;
    regression *self = data;
    const pl_covariate_model *model = self->model;
    int n = (int)model->n, size = (int)self->size;
    for (size_t i = 0; i < model->n; i++) {
        double mean = model->logistic ? 1 / (1 + exp(-self->predictor[i])) : self->predictor[i];
        double root = sqrt(model->weight[i] * (model->logistic ? mean * (1 - mean) : 1));
        self->residual[i] = model->weight[i] * (model->response[i] - mean);
        for (size_t j = 0; j < self->size; j++)
            self->scaled[j * model->n + i] = root * self->design[j * model->n + i];
    }
    cblas_dgemv(CblasColMajor, CblasTrans, n, size, 1, self->design, n, self->residual, 1, 0, step, 1);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, size, n, 1, self->scaled, n, 0, self->curvature.information,
                size);
    for (size_t j = 0; j < self->size; j++) {
        step[j] -= RIDGE * self->point[j];
        self->curvature.information[j * (self->size + 1)] += RIDGE;
    }
    return pl_curvature_invert(&self->curvature) ? pl_curvature_step(&self->curvature, step, step) : NAN;
}

static void fill_design(const pl_covariate_model *model, double *design) {
    for (size_t i = 0; i < model->n; i++)
        design[i] = 1;
    for (size_t j = 0; j < model->columns.count; j++) {
        const double *column = model->columns.column[j];
        pl_moments moments = pl_column_moments(model->n, column);
        for (size_t i = 0; moments.sd > 0 && i < model->n; i++)
            design[(j + 1) * model->n + i] = (column[i] - moments.mean) / moments.sd;
    }
}

pl_status pl_regress_covariate(pl_context *context, const pl_covariate_model *model, double *predictor) {
    if (model->n == 0)
        return PL_OK;
    pl_arena arena = {0};
    size_t size = model->columns.count + 1, cells = model->n * size;
    regression self = {.model = model,
                       .size = size,
                       .design = PL_NEW(&arena, double, cells),
                       .scaled = PL_NEW(&arena, double, cells),
                       .predictor = predictor,
                       .residual = PL_NEW(&arena, double, model->n),
                       .point = PL_NEW(&arena, double, size),
                       .curvature = pl_curvature_new(&arena, size)};
    pl_newton newton = pl_newton_new(
        &arena, (pl_newton){.value = value, .direct = direct, .data = &self, .size = size, .tolerance = 1e-4});
    double *point = PL_NEW(&arena, double, size);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    if (!arena.failed) {
        fill_design(model, self.design);
        pl_newton_stop stop = pl_newton_maximize(context, &newton, point);
        status = stop == PL_NEWTON_CONVERGED   ? PL_OK
                 : stop == PL_NEWTON_CANCELLED ? PL_CANCELLED
                                               : pl_fail(context, PL_BAD_INPUT, "a covariate's regression has no fit");
    }
    pl_arena_free(&arena);
    return status;
}
