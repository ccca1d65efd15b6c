/* Subspace iteration. The factors need only span most of what the columns share, so a few passes are enough. */
#include "knockoff/gaussian/factors.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { PASSES = 3, SPARE_DIRECTIONS = 8, MOST_PARTS = 8, COLUMNS_AT_ONCE = 512, FEWEST_COLUMNS_IN_PART = 1024 };

typedef struct {
    const pl_floats *matrix, *scores;
    float *out;
    size_t stride; /* of out's parts or loadings */
    size_t width;  /* of a part */
} product;

static void coordinates(const product *job, size_t first, size_t count, float *out, size_t stride) {
    const pl_floats *scores = job->scores;
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)scores->p, (int)count, (int)scores->n, 1, scores->value,
                (int)scores->stride, pl_floats_column(job->matrix, first), (int)scores->stride, 0, out, (int)stride);
}

/* One part of X X' scores. */
static pl_status multiply_part(const pl_range *range, const void *data) {
    const product *job = data;
    int stride = (int)job->scores->stride, k = (int)job->scores->p;
    float *along = PL_NEW(range->scratch, float, (job->scores->p * COLUMNS_AT_ONCE));
    pl_status status = along ? PL_OK : PL_NO_MEMORY;
    for (size_t done = 0; status == PL_OK && done < range->count; done += COLUMNS_AT_ONCE) {
        size_t first = range->first + done, count = pl_smaller(COLUMNS_AT_ONCE, range->count - done);
        coordinates(job, first, count, along, job->scores->p);
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, stride, k, (int)count, 1,
                    pl_floats_column(job->matrix, first), stride, along, k, done > 0,
                    job->out + range->first / job->width * job->stride, stride);
        status = pl_progress(range->context, (double)done / (double)range->count);
    }
    return status;
}

/* The left singular vectors of the sum of the parts become the next scores. */
static pl_status orthonormalize(pl_context *context, const product *job, size_t parts, float *work, size_t room) {
    const pl_floats *scores = job->scores;
    for (size_t part = 1; part < parts; part++)
        cblas_saxpy((int)job->stride, 1, job->out + part * job->stride, 1, job->out, 1);
    if (LAPACKE_sgesvd_work(LAPACK_COL_MAJOR, 'S', 'N', (int)scores->n, (int)scores->p, job->out, (int)scores->stride,
                            work, scores->value, (int)scores->stride, NULL, 1, work + scores->p,
                            (int)(room - scores->p)) != 0)
        return pl_fail(context, PL_NUMERICAL, "the principal components did not converge");
    return PL_OK;
}

pl_status pl_principal_scores(pl_context *context, pl_arena *arena, const pl_floats *matrix, size_t count,
                              pl_floats *scores) {
    *scores = pl_floats_new(arena, matrix->n, pl_smaller(count + SPARE_DIRECTIONS, matrix->n));
    size_t size = scores->stride * scores->p, room = 8 * scores->p * scores->p + 8 * scores->stride;
    size_t width = pl_round_up(matrix->p / MOST_PARTS + 1, FEWEST_COLUMNS_IN_PART);
    size_t parts = pl_round_up(matrix->p, width) / width;
    pl_arena scratch = {0};
    product job = {matrix, scores, PL_NEW(&scratch, float, (parts * size)), size, width};
    float *work = PL_NEW(&scratch, float, room);
    pl_status status = PL_OK;
    if (!scores->value || scratch.failed)
        status = pl_out_of_memory(context);
    else
        for (size_t k = 0; k < scores->p; k++)
            memcpy(pl_floats_column(scores, k), pl_floats_column(matrix, k % matrix->p), matrix->n * sizeof(float));
    pl_stage stage = {.job = context};
    for (int pass = 1; status == PL_OK && pass <= PASSES; pass++) {
        status = pl_for_ranges(pl_stage_until(&stage, (double)pass / PASSES), matrix->p, width, multiply_part, &job);
        status = status == PL_OK ? orthonormalize(context, &job, parts, work, room) : pl_stage_end(&stage, status);
    }
    scores->p = count;
    pl_arena_free(&scratch);
    return status;
}

static pl_status remove_from_range(const pl_range *range, const void *data) {
    const product *job = data;
    const pl_floats *scores = job->scores;
    size_t stride = job->out ? job->stride : scores->p;
    float *along = job->out ? job->out + range->first * stride : PL_NEW(range->scratch, float, stride * range->count);
    if (!along)
        return PL_NO_MEMORY;
    coordinates(job, range->first, range->count, along, stride);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)scores->n, (int)range->count, (int)scores->p, -1,
                scores->value, (int)scores->stride, along, (int)stride, 1, pl_floats_column(job->matrix, range->first),
                (int)scores->stride);
    return PL_OK;
}

pl_status pl_remove_scores(pl_context *context, const pl_floats *scores, const pl_floats *matrix, float *loading,
                           size_t stride) {
    product job = {matrix, scores, loading, stride, 0};
    return scores->p > 0 ? pl_for_ranges(context, matrix->p, COLUMNS_AT_ONCE, remove_from_range, &job) : PL_OK;
}

pl_status pl_remove_factors(pl_context *context, pl_arena *scratch, pl_arena *arena, pl_layout *layout,
                            const pl_floats *residuals, size_t count) {
    if (count == 0)
        return PL_OK;
    pl_floats columns = {residuals->n, layout->p, residuals->stride, residuals->value}, scores;
    pl_stage stage = {.job = context};
    pl_status status = pl_principal_scores(pl_stage_until(&stage, 0.75), scratch, &columns, count, &scores);
    if (status == PL_OK)
        status = pl_remove_scores(pl_stage_until(&stage, 1), &scores, residuals, NULL, 0);
    if (status == PL_OK && !pl_layout_condition(arena, layout, &scores))
        status = pl_out_of_memory(&stage.context);
    return pl_stage_end(&stage, status);
}
