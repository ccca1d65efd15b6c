#include "knockoff/gaussian.h"
#include "knockoff/noise.h"
#include "plateau/random.h"

#include <string.h>

enum { LAYOUT_SEED, MODEL_SEED, SHIFT_SEED, SPREAD_SEED };

struct pl_sampler {
    pl_knockoff_settings settings;
    pl_knockoff_facts facts;
    pl_columns columns;
    pl_layout layout;
    pl_sparse_model sparse;
    const double *s;
};

static void note_links(pl_sampler *sampler, bool *duplicate) {
    const pl_precision *precision = &sampler->sparse.precision;
    const size_t *position = sampler->layout.position;
    for (size_t j = 0; j < precision->p; j++) {
        const pl_regression *regression = &precision->regression[j];
        sampler->facts.links += regression->count;
        if (regression->copies_first)
            duplicate[position[j]] = duplicate[position[regression->parent[0].other]] = true;
    }
}

pl_status pl_sampler_fit(pl_context *context, pl_arena *arena, const pl_knockoff_data *data,
                         const pl_knockoff_settings *settings, const pl_sampler **result) {
    if (settings->copies < 1 || settings->copies > PL_MOST_KNOCKOFF_COPIES)
        return pl_fail(context, PL_BAD_INPUT, "there must be 1 to %d copies", PL_MOST_KNOCKOFF_COPIES);
    if (settings->kind != PL_KNOCKOFFS_GAUSSIAN)
        return pl_fail(context, PL_BAD_INPUT, "only Gaussian knockoffs are built so far");
    size_t p = data->columns.count;
    pl_sampler *sampler = PL_NEW(arena, pl_sampler, 1);
    const double **columns = PL_NEW(arena, const double *, p);
    bool *duplicate = PL_NEW(arena, bool, p);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < p; j++)
        columns[j] = data->columns.column[j];
    *sampler = (pl_sampler){.settings = *settings, .columns = {p, columns}};
    pl_stage stage = {.job = context};
    pl_status status = pl_layout_make(pl_stage_until(&stage, 0.03), arena, data,
                                      pl_derive_seed(settings->seed, LAYOUT_SEED), &sampler->layout);
    if (status == PL_OK && sampler->layout.p > 0)
        status = pl_sparse_fit(pl_stage_until(&stage, 1), arena, &sampler->layout, settings->copies,
                               pl_derive_seed(settings->seed, MODEL_SEED), &sampler->sparse);
    if (status != PL_OK)
        return pl_stage_end(&stage, status);
    sampler->s = sampler->sparse.s;
    sampler->facts = (pl_knockoff_facts){
        .factors = sampler->sparse.factors, .constant = sampler->layout.constant, .duplicate = duplicate};
    note_links(sampler, duplicate);
    *result = sampler;
    return PL_OK;
}

pl_knockoff_facts pl_sampler_facts(const pl_sampler *sampler) {
    return sampler->facts;
}

typedef struct {
    const pl_sampler *sampler;
    uint64_t seed;
    double *const *shift; /* by place; it borrows the memory of the last copy */
    double *const *const *knockoff;
} drawing;

static pl_status load_residuals(const pl_range *range, const void *data) {
    const drawing *job = data;
    size_t n = job->sampler->layout.n;
    const double *block = pl_layout_load(&job->sampler->layout, range);
    for (size_t j = 0; block && j < range->count; j++)
        memcpy(job->shift[range->first + j], block + j * n, n * sizeof *block);
    return PL_OK;
}

/* Sets copy c of a column around the copies' mean. The deviations are independent Normal(0, s) less their average,
 * drawn one copy at a time: `mean` is that of the copies still to come, and changes with each. */
PL_VECTORIZED static void spread(size_t n, size_t remaining, double s, const float *noise, double *mean, double *out) {
    double sd = sqrt(s * (double)(remaining - 1) / (double)remaining), share = 1 / (double)(remaining - 1);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        out[i] = mean[i] + sd * noise[i];
        mean[i] -= share * sd * noise[i];
    }
}

static pl_status finish_copies(const pl_range *range, const void *data) {
    const drawing *job = data;
    const pl_layout *layout = &job->sampler->layout;
    size_t n = layout->n, copies = job->sampler->settings.copies, padded = pl_round_up(n, PL_NOISE_BATCH);
    double *block = PL_NEW(range->scratch, double, n * range->count);
    float *noise = PL_NEW(range->scratch, float, padded);
    for (size_t c = 0; !range->scratch->failed && c < copies; c++) {
        for (size_t k = 0, j = range->first; k < range->count; k++, j++) {
            if (c + 1 == copies) {
                memcpy(block + k * n, job->shift[j], n * sizeof *block);
                continue;
            }
            pl_noise(job->seed, j * copies + c, padded, noise);
            spread(n, copies - c, job->sampler->s[j], noise, job->shift[j], block + k * n);
        }
        pl_layout_project(layout, range, block);
        for (size_t k = 0, j = range->first; k < range->count; k++, j++) {
            double *out = job->knockoff[c][layout->position[j]], scale = layout->scale[j];
            const double *x = layout->column[j], *change = block + k * n;
            for (size_t i = 0; i < n; i++)
                out[layout->row[i]] = x[layout->row[i]] + scale * change[i];
        }
    }
    return PL_OK;
}

pl_status pl_sampler_draw(pl_context *context, const pl_sampler *sampler, uint64_t seed,
                          double *const *const *knockoff) {
    const pl_layout *layout = &sampler->layout;
    size_t copies = sampler->settings.copies;
    for (size_t j = 0; j < sampler->columns.count; j++)
        for (size_t c = 0; layout->constant[j] && c < copies; c++)
            memcpy(knockoff[c][j], sampler->columns.column[j], layout->n * sizeof(double));
    if (layout->p == 0)
        return PL_OK;
    pl_arena scratch = {0};
    double **shift = PL_NEW(&scratch, double *, layout->p);
    if (!shift)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < layout->p; j++)
        shift[j] = knockoff[copies - 1][layout->position[j]];
    drawing job = {sampler, pl_derive_seed(seed, SPREAD_SEED), shift, knockoff};
    pl_stage stage = {.job = context};
    pl_status status = pl_for_ranges(pl_stage_until(&stage, 0.1), layout->p, PL_RANGE_WIDTH, load_residuals, &job);
    if (status == PL_OK)
        status = pl_sparse_shift(pl_stage_until(&stage, 0.8), &sampler->sparse, layout->n,
                                 pl_derive_seed(seed, SHIFT_SEED), shift);
    if (status == PL_OK)
        status = pl_for_ranges(pl_stage_until(&stage, 1), layout->p, PL_RANGE_WIDTH, finish_copies, &job);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}
