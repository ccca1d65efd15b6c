#include "knockoff/gaussian.h"

#include "knockoff/noise.h"
#include "plateau/random.h"

#include <string.h>

enum { SHIFT_SEED, SPREAD_SEED };
enum { MOST_WORKSPACES = 8 };

typedef struct {
    const pl_gaussian *model;
    size_t copies; /* to write; there may be fewer than in the model */
    bool noisy;
    uint64_t seed;
    double *const *shift; /* by place; it borrows the memory of the last copy */
    double *const *const *knockoff;
} drawing;

static pl_status load_residuals(const pl_range *range, const void *data) {
    const drawing *job = data;
    size_t n = job->model->layout.n;
    const double *block = pl_layout_load(&job->model->layout, range);
    for (size_t j = 0; block && j < range->count; j++)
        memcpy(job->shift[range->first + j], block + j * n, n * sizeof *block);
    return PL_OK;
}

/* Rows are independent, so a few at a time go through every step while they are in the cache. */
static pl_status shift_rows(const pl_range *range, const void *data) {
    const drawing *job = data;
    const pl_gaussian *model = job->model;
    size_t p = model->layout.p;
    pl_lanes *noise = PL_NEW(range->scratch, pl_lanes, (1 + PL_SHIFT_WORK) * p);
    pl_status status = noise ? PL_OK : PL_NO_MEMORY;
    for (size_t done = 0; status == PL_OK && done < range->count; done += PL_LANES) {
        pl_range rows = {range->context, range->scratch, range->first + done,
                         pl_smaller(PL_LANES, range->count - done)};
        if (job->noisy)
            pl_noise(pl_derive_seed(job->seed, SHIFT_SEED), rows.first, p * PL_LANES, *noise);
        else
            memset(noise, 0, p * sizeof *noise);
        if (model->sparse.s)
            pl_sparse_shift_rows(&rows, &model->sparse, noise, job->shift);
        else
            status = pl_shrinkage_shift_rows(&rows, &model->shrinkage, noise, job->shift);
        if (status == PL_OK)
            status = pl_progress(range->context, (double)done / (double)range->count);
    }
    return status;
}

/* Sets a copy of a column around the copies' mean. The deviations are independent Normal(0, s) less their average,
 * drawn one copy at a time: `mean` is that of the copies still to come, and changes with each. */
PL_VECTORIZED static void spread(size_t n, size_t remaining, double s, const float *noise, double *mean, double *out) {
    double sd = sqrt(s * (double)(remaining - 1) / (double)remaining), share = 1 / (double)(remaining - 1);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        out[i] = mean[i] + sd * noise[i];
        mean[i] -= share * sd * noise[i];
    }
}

PL_VECTORIZED static pl_status finish_copies(const pl_range *range, const void *data) {
    const drawing *job = data;
    const pl_layout *layout = &job->model->layout;
    size_t n = layout->n, copies = job->noisy ? job->model->copies : 1, padded = pl_round_up(n, PL_NOISE_BATCH);
    double *block = PL_NEW(range->scratch, double, n * range->count);
    double *change = PL_NEW(range->scratch, double, n);
    float *noise = PL_NEW(range->scratch, float, padded);
    for (size_t c = 0; !range->scratch->failed && c < job->copies; c++) {
        for (size_t k = 0, j = range->first; k < range->count; k++, j++) {
            if (c + 1 == copies) {
                memcpy(block + k * n, job->shift[j], n * sizeof *block);
                continue;
            }
            pl_noise(pl_derive_seed(job->seed, SPREAD_SEED), j * copies + c, padded, noise);
            spread(n, copies - c, job->model->s[j], noise, job->shift[j], block + k * n);
        }
        pl_layout_project(layout, range->scratch, range->count, block);
        for (size_t k = 0, j = range->first; k < range->count; k++, j++) {
            double *out = job->knockoff[c][layout->position[j]], scale = layout->scale[j];
            const double *x = layout->column[j];
            pl_prefetch(out, n * sizeof(double));
            for (size_t i = 0; i < n; i++)
                change[layout->row[i]] = block[k * n + i];
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                out[i] = x[i] + scale * change[i];
        }
    }
    return PL_OK;
}

static pl_status run(pl_context *context, drawing job) {
    const pl_layout *layout = &job.model->layout;
    for (size_t j = 0; j < job.model->columns.count; j++)
        for (size_t c = 0; layout->constant[j] && c < job.copies; c++)
            memcpy(job.knockoff[c][j], job.model->columns.column[j], layout->n * sizeof(double));
    if (layout->p == 0)
        return PL_OK;
    pl_arena scratch = {0};
    double **shift = PL_NEW(&scratch, double *, layout->p);
    if (!shift)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < layout->p; j++)
        shift[j] = job.knockoff[job.copies - 1][layout->position[j]];
    job.shift = shift;
    /* One range a thread, so that the working memory is paged in once. Each batch of rows has its own noise anyway. */
    size_t workspaces = context->threads > 1 ? pl_smaller((size_t)context->threads, MOST_WORKSPACES) : 1;
    size_t rows_each = pl_round_up(layout->n / workspaces + 1, PL_LANES);
    pl_stage stage = {.job = context};
    pl_status status = pl_for_ranges(pl_stage_until(&stage, 0.1), layout->p, PL_RANGE_WIDTH, load_residuals, &job);
    if (status == PL_OK)
        status = pl_for_ranges(pl_stage_until(&stage, 0.7), layout->n, rows_each, shift_rows, &job);
    if (status == PL_OK)
        status = pl_for_ranges(pl_stage_until(&stage, 1), layout->p, PL_RANGE_WIDTH, finish_copies, &job);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}

pl_status pl_gaussian_draw(pl_context *context, const pl_gaussian *model, uint64_t seed,
                           double *const *const *knockoff) {
    return run(context, (drawing){model, model->copies, true, seed, NULL, knockoff});
}

pl_status pl_gaussian_draw_first(pl_context *context, const pl_gaussian *model, uint64_t seed,
                                 double *const *knockoff) {
    return run(context, (drawing){model, 1, true, seed, NULL, &knockoff});
}

pl_status pl_gaussian_expect(pl_context *context, const pl_gaussian *model, double *const *mean) {
    return run(context, (drawing){model, 1, false, 0, NULL, &mean});
}
