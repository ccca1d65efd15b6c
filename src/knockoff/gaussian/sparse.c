#include "knockoff/gaussian/complexity.h"
#include "knockoff/gaussian/factors.h"
#include "knockoff/gaussian/gaussian.h"
#include "knockoff/gaussian/separation.h"

#include <string.h>

/* The polynomial for sqrt(1 - x) holds up to here, a little past the estimate of the largest eigenvalue. */
static const double SPAN = PL_FEASIBLE_SHARE + 0.02;
static const double ROOT_TOLERANCE = 3e-5;

static void expand_root(pl_sparse_model *model) {
    enum { NODES = 4 * PL_MOST_ROOT_TERMS };
    for (model->terms = 0; model->terms < PL_MOST_ROOT_TERMS; model->terms++) {
        double sum = 0;
        for (int node = 0; node < NODES; node++) {
            double angle = M_PI * (node + 0.5) / NODES;
            sum += sqrt(1 - SPAN * (1 + cos(angle)) / 2) * cos((double)model->terms * angle);
        }
        double coefficient = sum * (model->terms > 0 ? 2 : 1) / NODES;
        if (fabs(coefficient) < ROOT_TOLERANCE)
            return;
        model->root[model->terms] = (float)coefficient;
    }
}

pl_status pl_sparse_separate(pl_context *context, pl_arena *arena, size_t copies, uint64_t seed,
                             pl_sparse_model *model) {
    size_t p = model->precision.p;
    model->copies = copies;
    model->s = PL_NEW(arena, double, p);
    model->weight = PL_NEW(arena, float, p);
    if (arena->failed)
        return pl_out_of_memory(context);
    pl_status status = pl_entropy_separation(context, &model->precision, copies, seed, model->s);
    for (size_t j = 0; j < p; j++)
        model->weight[j] = (float)sqrt(model->s[j] / (1 + 1 / (double)copies));
    return status;
}

pl_status pl_sparse_fit(pl_context *context, pl_arena *arena, pl_layout *layout, size_t copies, uint64_t seed,
                        pl_sparse_model *model) {
    size_t p = layout->p;
    *model = (pl_sparse_model){0};
    pl_arena scratch = {0};
    pl_neighbours *neighbours = PL_NEW(&scratch, pl_neighbours, p);
    if (!neighbours)
        return pl_out_of_memory(context);
    pl_stage stage = {.job = context};
    pl_floats residuals;
    pl_complexity chosen = {0};
    pl_status status = pl_layout_floats(pl_stage_until(&stage, 0.05), &scratch, layout, &residuals);
    if (status == PL_OK)
        status = pl_choose_complexity(pl_stage_until(&stage, 0.05), &residuals, layout->n - layout->rank, &chosen);
    model->factors = chosen.factors;
    if (status == PL_OK)
        status = pl_remove_factors(pl_stage_until(&stage, 0.25), &scratch, arena, layout, &residuals, model->factors);
    if (status == PL_OK)
        status =
            pl_find_neighbours(pl_stage_until(&stage, 0.8), &residuals, pl_screening_rows(layout->n, p), neighbours);
    if (status == PL_OK)
        status = pl_precision_fit(pl_stage_until(&stage, 0.9), arena, &residuals, neighbours, layout->n - layout->rank,
                                  chosen.strictness, &model->precision);
    pl_arena_free(&scratch);
    if (status == PL_OK)
        status = pl_sparse_separate(pl_stage_until(&stage, 1), arena, copies, seed, model);
    expand_root(model);
    return pl_stage_end(&stage, status);
}

/* With W = diag(weight) and K = W P W, the shift's covariance is c^2 W (I - K) W. Clenshaw's recurrence applies the
 * square root of I - K to the noise, in the memory that follows it. */
PL_INLINE pl_lanes *apply_root(const pl_sparse_model *model, pl_lanes *noise, pl_lanes *innovations) {
    size_t p = model->precision.p;
    pl_lanes *latest = noise + p, *before = latest + p;
    memset(latest, 0, 2 * p * sizeof *latest);
    for (size_t j = 0; j < p; j++)
        pl_lanes_add(latest[j], model->root[model->terms - 1], noise[j]);
    for (size_t term = model->terms - 1; term-- > 0;) {
        float twice = term > 0 ? 2 : 1, slope = twice * (float)(2 / SPAN);
        pl_innovations(&model->precision, 0, p, model->weight, latest, innovations);
        for (size_t j = 0; j < p; j++) {
            pl_lanes sum = {0};
            pl_lanes_add(sum, model->root[term], noise[j]);
            pl_lanes_add(sum, -twice, latest[j]);
            pl_lanes_add(sum, -1, before[j]);
            pl_add_product(&model->precision, innovations, j, slope * model->weight[j], sum);
            memcpy(before[j], sum, sizeof sum);
        }
        pl_lanes *spare = before;
        before = latest;
        latest = spare;
    }
    return latest;
}

PL_VECTORIZED void pl_sparse_shift_rows(const pl_range *rows, const pl_sparse_model *model, pl_lanes *noise,
                                        const pl_floats *matrix) {
    enum { AHEAD = 8 };
    size_t p = model->precision.p;
    pl_lanes *innovations = noise + PL_SHIFT_WORK * p, *x = noise;
    pl_lanes *coloured = apply_root(model, noise, innovations);
    for (size_t j = 0; j < p; j++) {
        const float *residual = pl_floats_column(matrix, j) + rows->first;
        pl_prefetch(pl_floats_column(matrix, pl_smaller(j + AHEAD, p - 1)) + rows->first, sizeof(pl_lanes));
        float factor = 1 / model->weight[j];
#pragma omp simd
        for (size_t i = 0; i < rows->count; i++)
            x[j][i] = factor * residual[i];
    }
    pl_innovations(&model->precision, 0, p, model->weight, x, innovations);
    for (size_t j = 0; j < p; j++) {
        pl_prefetch(pl_floats_column(matrix, pl_smaller(j + AHEAD, p - 1)) + rows->first, sizeof(pl_lanes));
        pl_lanes shift = {0};
        pl_lanes_add(shift, (1 + 1 / (float)model->copies) * model->weight[j], coloured[j]);
        pl_add_product(&model->precision, innovations, j, (float)-model->s[j], shift);
        float *out = pl_floats_column(matrix, j) + rows->first;
#pragma omp simd
        for (size_t i = 0; i < rows->count; i++)
            out[i] = shift[i];
    }
}
