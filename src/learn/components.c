/* The eigenvectors come from the smaller of the two Gram matrices, that of the rows or that of the columns. The data
 * are standardized a slab at a time, and never copied whole. */
#include "learn/components.h"

#include "base/simd.h"
#include "base/sizes.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { SLAB = 256, LARGEST_ORDER = 20000 };

/* Of the largest eigenvalue; smaller ones are rounding error. */
static const double NEGLIGIBLE = 1e-10;

typedef struct {
    pl_components *found;
    bool wide;
    size_t order, length; /* the smaller dimension, and the larger */
    double *slab;
} gram_job;

PL_VECTORIZED static void standardize(const pl_components *c, size_t j, size_t first, size_t rows, double *out) {
    const double *x = c->columns.column[j] + first;
    double mean = c->moments[j].mean, sd = c->moments[j].sd, scale = sd > 0 ? 1 / (sd * sqrt((double)c->varying)) : 0;
#pragma omp simd
    for (size_t i = 0; i < rows; i++)
        out[i] = (x[i] - mean) * scale;
}

/* Fills the slab with some columns of wide data, or some rows of tall data, and returns how many. */
static size_t fill_slab(const gram_job *job, size_t first) {
    size_t count = pl_smaller(SLAB, job->length - first);
    if (job->wide)
        for (size_t j = 0; j < count; j++)
            standardize(job->found, first + j, 0, job->order, job->slab + j * job->order);
    else
        for (size_t j = 0; j < job->order; j++)
            standardize(job->found, j, first, count, job->slab + j * count);
    return count;
}

static pl_status add_gram(pl_context *context, const gram_job *job, double *gram) {
    pl_status status = PL_OK;
    int order = (int)job->order;
    for (size_t first = 0; first < job->length && status == PL_OK; first += SLAB) {
        int count = (int)fill_slab(job, first);
        cblas_dsyrk(CblasColMajor, CblasLower, job->wide ? CblasNoTrans : CblasTrans, order, count, 1, job->slab,
                    job->wide ? order : count, 1, gram, order);
        status = pl_progress(context, 0);
    }
    return status;
}

/* Ascending. The matrix is spoiled. */
static pl_status eigenvectors(pl_context *context, pl_arena *scratch, size_t order, double *matrix, double *value,
                              double *vector) {
    enum { WORK = 64, INTEGER_WORK = 10 }; /* for each row: enough for LAPACK's blocked code */
    lapack_int size = (lapack_int)order, found, *support = PL_NEW(scratch, lapack_int, 2 * order);
    lapack_int *integers = PL_NEW(scratch, lapack_int, INTEGER_WORK * order);
    double *work = PL_NEW(scratch, double, WORK *order);
    if (scratch->failed)
        return pl_out_of_memory(context);
    if (LAPACKE_dsyevr_work(LAPACK_COL_MAJOR, 'V', 'A', 'L', size, matrix, size, 0, 0, 0, 0, 0, &found, value, vector,
                            size, support, work, WORK * size, integers, INTEGER_WORK * size) != 0)
        return pl_fail(context, PL_NUMERICAL, "the candidates' principal components could not be found");
    return PL_OK;
}

static pl_status project_rows(pl_context *context, const gram_job *job, const double *vector) {
    const pl_components *c = job->found;
    pl_status status = PL_OK;
    for (size_t first = 0; first < c->n && status == PL_OK; first += SLAB) {
        int count = (int)fill_slab(job, first);
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, count, (int)c->count, (int)job->order, 1, job->slab,
                    count, vector, (int)job->order, 0, c->score + first, (int)c->n);
        status = pl_progress(context, 0);
    }
    return status;
}

static pl_status decompose(pl_context *context, pl_arena *arena, pl_arena *scratch, gram_job *job) {
    pl_components *c = job->found;
    size_t order = job->order, dropped = 0;
    job->slab = PL_NEW(scratch, double, order *SLAB);
    double *gram = PL_NEW(scratch, double, order *order), *value = PL_NEW(arena, double, order);
    double *vector = PL_NEW(job->wide ? arena : scratch, double, order *order);
    if (arena->failed || scratch->failed)
        return pl_out_of_memory(context);
    pl_status status = add_gram(context, job, gram);
    if (status == PL_OK)
        status = eigenvectors(context, scratch, order, gram, value, vector);
    if (status != PL_OK)
        return status;
    while (value[dropped] < NEGLIGIBLE * value[order - 1])
        dropped++;
    c->count = order - dropped;
    c->square = value + dropped;
    vector += dropped * order;
    c->score = job->wide ? vector : PL_NEW(arena, double, c->n * c->count);
    if (!c->score)
        return pl_out_of_memory(context);
    if (!job->wide)
        return project_rows(context, job, vector);
    for (size_t k = 0; k < c->count; k++)
        cblas_dscal((int)order, sqrt(c->square[k]), c->score + k * order, 1);
    return PL_OK;
}

pl_status pl_principal_components(pl_context *context, pl_arena *arena, size_t n, pl_columns columns,
                                  pl_components *components) {
    *components = (pl_components){.n = n, .columns = columns, .moments = PL_NEW(arena, pl_moments, columns.count)};
    if (!components->moments)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < columns.count; j++) {
        components->moments[j] = pl_column_moments(n, columns.column[j]);
        if (!isfinite(components->moments[j].mean + components->moments[j].sd)) /* on which LAPACK may never end */
            return pl_fail(context, PL_BAD_INPUT, "a candidate has missing, infinite or overflowing values");
        components->varying += components->moments[j].sd > 0;
    }
    if (components->varying == 0)
        return PL_OK;
    bool wide = columns.count >= n;
    gram_job job = {components, wide, wide ? n : columns.count, wide ? columns.count : n, NULL};
    if (job.order > LARGEST_ORDER)
        return pl_fail(context, PL_BAD_INPUT,
                       "a dense model needs at most %d patients or at most %d candidates; filter the candidates",
                       LARGEST_ORDER, LARGEST_ORDER);
    pl_arena scratch = {0};
    pl_status status = decompose(context, arena, &scratch, &job);
    pl_arena_free(&scratch);
    return status;
}

PL_VECTORIZED void pl_column_effects(const pl_components *c, const double *effect, double *work,
                                     double *column_effect) {
    memset(work, 0, c->n * sizeof *work);
    for (size_t k = 0; k < c->count; k++)
        cblas_daxpy((int)c->n, effect[k] / c->square[k], c->score + k * c->n, 1, work, 1);
    for (size_t j = 0; j < c->columns.count; j++) {
        const double *x = c->columns.column[j];
        double sum = 0, mean = c->moments[j].mean, sd = c->moments[j].sd;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < c->n; i++)
            sum += (x[i] - mean) * work[i];
        column_effect[j] = sd > 0 ? sum / (sd * (double)c->varying) : 0;
    }
}
