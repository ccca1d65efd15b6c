#include "knockoff/copula.h"

#include "plateau/random.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

typedef struct {
    const pl_copula *copula;
    uint64_t seed;
    const double *quantile;
    double *scores;
    double *const *knockoff;
} mapping;

static pl_status score_range(const pl_range *range, const void *data) {
    const mapping *job = data;
    const pl_layout *layout = &job->copula->layout;
    size_t n = layout->n, *shuffled = PL_NEW(range->scratch, size_t, n);
    pl_keyed *keyed = PL_NEW(range->scratch, pl_keyed, n);
    for (size_t j = range->first; !range->scratch->failed && j < range->first + range->count; j++) {
        pl_rng rng;
        pl_rng_open(&rng, job->seed, j);
        pl_permutation(&rng, n, shuffled);
        for (size_t i = 0; i < n; i++)
            keyed[i] = (pl_keyed){layout->column[j][layout->row[shuffled[i]]], i};
        pl_sort_keyed(n, keyed);
        double *score = job->scores + j * n;
        for (size_t rank = 0; rank < n; rank++)
            score[layout->row[shuffled[keyed[rank].index]]] = job->quantile[rank];
        job->copula->score[layout->position[j]] = score;
    }
    return PL_OK;
}

pl_status pl_copula_score(pl_context *context, pl_arena *arena, const pl_layout *layout, pl_columns columns,
                          uint64_t seed, pl_copula *copula) {
    *copula = (pl_copula){*layout, PL_NEW(arena, const double *, columns.count)};
    double *quantile = PL_NEW(arena, double, layout->n), *scores = PL_NEW(arena, double, layout->n * layout->p);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < columns.count; j++)
        copula->score[j] = columns.column[j];
    for (size_t rank = 0; rank < layout->n; rank++)
        quantile[rank] = gsl_cdf_ugaussian_Pinv((double)(rank + 1) / (double)(layout->n + 1));
    return pl_for_ranges(context, layout->p, PL_RANGE_WIDTH, score_range,
                         &(mapping){copula, seed, quantile, scores, NULL});
}

/* Roughly the normal distribution function, times n. */
static size_t bucket_of(size_t n, double z) {
    return pl_smaller(n - 1, (size_t)((double)n * (0.5 + 0.5 * z / sqrt(z * z + 1.2))));
}

/* Values that are about standard normal fall evenly into n buckets, which leaves an insertion sort little to do. */
static void order_scores(size_t n, const double *z, size_t *start, size_t *order) {
    memset(start, 0, (n + 1) * sizeof *start);
    for (size_t i = 0; i < n; i++)
        start[bucket_of(n, z[i]) + 1]++;
    for (size_t i = 0; i < n; i++)
        start[i + 1] += start[i];
    for (size_t i = 0; i < n; i++)
        order[start[bucket_of(n, z[i])]++] = i;
    for (size_t i = 1; i < n; i++) {
        size_t row = order[i], place = i;
        for (; place > 0 && z[order[place - 1]] > z[row]; place--)
            order[place] = order[place - 1];
        order[place] = row;
    }
}

static pl_status restore_range(const pl_range *range, const void *data) {
    const mapping *job = data;
    const pl_layout *layout = &job->copula->layout;
    size_t n = layout->n, *start = PL_NEW(range->scratch, size_t, n + 1);
    size_t *from = PL_NEW(range->scratch, size_t, n), *to = PL_NEW(range->scratch, size_t, n);
    for (size_t j = range->first; !range->scratch->failed && j < range->first + range->count; j++) {
        double *knockoff = job->knockoff[layout->position[j]];
        order_scores(n, job->copula->score[layout->position[j]], start, from);
        order_scores(n, knockoff, start, to);
        for (size_t rank = 0; rank < n; rank++)
            knockoff[to[rank]] = layout->column[j][from[rank]];
    }
    return PL_OK;
}

pl_status pl_copula_restore(pl_context *context, const pl_copula *copula, double *const *knockoff) {
    return pl_for_ranges(context, copula->layout.p, PL_RANGE_WIDTH, restore_range,
                         &(mapping){.copula = copula, .knockoff = knockoff});
}
