#include "gmifs/candidates.h"

#include "base/products.h"
#include "base/ranges.h"
#include "design/pack.h"
#include "design/standardize.h"

enum { COLUMNS_A_TASK = 1024 };

PL_INLINE double round_fully(size_t n, const double *x, double centre, int16_t *rounded) {
    return pl_pack(n, x, centre, pl_extent(n, x, centre), rounded);
}

PL_VECTORIZED static pl_status round_some(const pl_range *range, const void *data) {
    const pl_rounded_columns *self = data;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        pl_moments moments = pl_column_moments(self->n, self->exact.column[j]);
        self->length[j] = moments.sd * sqrt((double)self->n - 1);
        if (self->length[j] > 0 && isfinite(self->length[j]))
            self->step[j] =
                round_fully(self->n, self->exact.column[j], moments.mean, self->rounded + j * pl_padded(self->n));
    }
    return PL_OK;
}

pl_status pl_round_columns(pl_context *context, pl_arena *arena, size_t n, pl_columns columns,
                           pl_rounded_columns *out) {
    *out = (pl_rounded_columns){n, columns, pl_alloc(arena, columns.count, pl_padded(n) * sizeof(int16_t)),
                                PL_NEW(arena, double, columns.count), PL_NEW(arena, double, columns.count)};
    if (arena->failed)
        return pl_out_of_memory(context);
    pl_stage stage = {.job = context}; /* too short to count towards the progress */
    return pl_stage_end(&stage,
                        pl_for_ranges(pl_stage_until(&stage, 0), columns.count, COLUMNS_A_TASK, round_some, out));
}

bool pl_candidates_open(pl_candidates *self, pl_arena *arena, const pl_rounded_columns *columns, const double *training,
                        double count) {
    size_t p = columns->exact.count;
    *self = (pl_candidates){columns, sqrt(count - 1), PL_NEW(arena, double, p), PL_NEW(arena, double, p),
                            PL_NEW(arena, pl_rough_column, p)};
    if (arena->failed)
        return false;
    for (size_t j = 0; j < p; j++) {
        pl_moments moments = pl_training_moments(columns->n, columns->exact.column[j], training, count);
        self->mean[j] = moments.mean;
        self->scale[j] = moments.sd > 0 && columns->length[j] > 0 ? 1 / moments.sd : 0;
        self->rough[j] = (pl_rough_column){columns->step[j] * self->scale[j], columns->length[j] * self->scale[j]};
    }
    return true;
}

PL_VECTORIZED double pl_exact_score(const pl_candidates *self, size_t column, const double *residual) {
    const double *x = self->columns->exact.column[column];
    const double mean = self->mean[column];
    const size_t n = self->columns->n, whole = n - n % PL_STRIDE;
    double sum = pl_centred_dot(whole, x, mean, residual);
    for (size_t i = whole; i < n; i++)
        sum += (x[i] - mean) * residual[i];
    return sum * self->scale[column];
}

PL_VECTORIZED pl_rough_scale pl_rough_scores(const pl_candidates *self, const double *residual, size_t count,
                                             const uint32_t *list, int16_t *work, float *product) {
    const size_t padded = pl_padded(self->columns->n);
    const double length = sqrt(pl_dot(padded, residual, residual)), step = round_fully(padded, residual, 0, work);
    pl_products_version(0)(padded, self->columns->rounded, work, count, list, product);

    /* Rounding moves a vector by at most this many of its steps. */
    double steps = 0.5 * sqrt((double)self->columns->n), rounded_length = length + steps * step;
    double summing = pl_products_error(padded) * rounded_length;
    return (pl_rough_scale){step, steps * (rounded_length + summing), steps * step + summing};
}
