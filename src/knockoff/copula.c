#include "knockoff/copula.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

typedef struct {
    const pl_copula *copula;
    const double *quantile;
    double *scores;
    double *const *knockoff;
} mapping;

static pl_status score_range(const pl_range *range, const void *data) {
    const mapping *job = data;
    const pl_layout *layout = &job->copula->layout;
    size_t n = layout->n;
    pl_keyed *sorted = PL_NEW(range->scratch, pl_keyed, n);
    for (size_t j = range->first; sorted && j < range->first + range->count; j++) {
        pl_sort_values(n, layout->column[j], sorted);
        double *score = job->scores + j * n;
        for (size_t first = 0, end = 0; first < n; first = end) {
            double sum = 0;
            for (; end < n && sorted[end].key == sorted[first].key; end++)
                sum += job->quantile[end];
            for (size_t rank = first; rank < end; rank++)
                score[sorted[rank].index] = sum / (double)(end - first);
        }
        job->copula->score[layout->position[j]] = score;
        if (pl_range_progress(range, j, n) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_copula_score(pl_context *context, pl_arena *arena, const pl_layout *layout, pl_columns columns,
                          pl_copula *copula) {
    *copula = (pl_copula){*layout, PL_NEW(arena, const double *, columns.count)};
    double *quantile = PL_NEW(arena, double, layout->n), *scores = PL_NEW(arena, double, layout->n * layout->p);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < columns.count; j++)
        copula->score[j] = columns.column[j];
    for (size_t rank = 0; rank < layout->n; rank++)
        quantile[rank] = gsl_cdf_ugaussian_Pinv((double)(rank + 1) / (double)(layout->n + 1));
    return pl_for_ranges(context, layout->p, PL_RANGE_WIDTH, score_range, &(mapping){copula, quantile, scores, NULL});
}

/* Roughly the normal distribution function, times n. */
static size_t bucket_of(size_t n, double z) {
    return pl_smaller(n - 1, (size_t)((double)n * (0.5 + 0.5 * z / sqrt(z * z + 1.2))));
}

/* Values that are about standard normal fall evenly into n buckets, which leaves an insertion sort little to do. */
static void sort_scores(size_t n, const double *z, size_t *start, pl_keyed *sorted) {
    enum { CROWDED = 100 };
    memset(start, 0, (n + 1) * sizeof *start);
    for (size_t i = 0; i < n; i++)
        if (++start[bucket_of(n, z[i]) + 1] == CROWDED) {
            pl_sort_values(n, z, sorted);
            return;
        }
    for (size_t i = 0; i < n; i++)
        start[i + 1] += start[i];
    for (size_t i = 0; i < n; i++)
        sorted[start[bucket_of(n, z[i])]++] = (pl_keyed){z[i], i};
    for (size_t i = 1; i < n; i++) {
        pl_keyed moving = sorted[i];
        size_t place = i;
        for (; place > 0 && sorted[place - 1].key > moving.key; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = moving;
    }
}

static pl_status restore_range(const pl_range *range, const void *data) {
    const mapping *job = data;
    const pl_layout *layout = &job->copula->layout;
    size_t n = layout->n, *start = PL_NEW(range->scratch, size_t, n + 1);
    pl_keyed *from = PL_NEW(range->scratch, pl_keyed, n), *to = PL_NEW(range->scratch, pl_keyed, n);
    for (size_t j = range->first; !range->scratch->failed && j < range->first + range->count; j++) {
        double *knockoff = job->knockoff[layout->position[j]];
        sort_scores(n, job->copula->score[layout->position[j]], start, from);
        sort_scores(n, knockoff, start, to);
        for (size_t rank = 0; rank < n; rank++)
            knockoff[to[rank].index] = layout->column[j][from[rank].index];
        if (pl_range_progress(range, j, n) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_copula_restore(pl_context *context, const pl_copula *copula, double *const *knockoff) {
    return pl_for_ranges(context, copula->layout.p, PL_RANGE_WIDTH, restore_range,
                         &(mapping){.copula = copula, .knockoff = knockoff});
}
