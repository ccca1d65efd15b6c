/* Hides which copy of a gene is real, so that neither ties nor the order of a sweep can favour it. */
#include "base/ranges.h"
#include "base/simd.h"
#include "plateau/filter.h"
#include "plateau/random.h"

#include <math.h>

/* Keys this close belong to columns that are the same up to rounding. */
static const double SAME = 1e-8;

typedef struct {
    size_t n;
    pl_columns columns;
    const double *weight; /* of each row */
    double *key;          /* of each column */
} keying;

PL_VECTORIZED static double project(size_t n, const double *x, const double *weight) {
    pl_moments moments = pl_column_moments(n, x);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += (x[i] - moments.mean) * weight[i];
    return moments.sd > 0 ? sum / moments.sd : 0;
}

static pl_status key_range(const pl_range *range, const void *data) {
    const keying *job = data;
    for (size_t j = range->first; j < range->first + range->count; j++)
        job->key[j] = project(job->n, job->columns.column[j], job->weight);
    return PL_OK;
}

pl_status pl_column_keys(pl_context *context, size_t n, const size_t *order, pl_columns columns, uint64_t seed,
                         double *key) {
    enum { COLUMNS_A_TASK = 2048 };
    pl_arena arena = {0};
    double *weight = PL_NEW(&arena, double, n);
    if (!weight)
        return pl_out_of_memory(context);
    pl_rng rng;
    pl_rng_open(&rng, seed, 0);
    for (size_t i = 0; i < n; i++)
        weight[order[i]] = pl_normal(&rng);
    pl_status status =
        pl_for_ranges(context, columns.count, COLUMNS_A_TASK, key_range, &(keying){n, columns, weight, key});
    pl_arena_free(&arena);
    return status;
}

/* Sorts by insertion, and says whether two keys are the same. */
static bool arrange(size_t copies, const double *key, size_t *arranged) {
    for (size_t c = 0; c < copies; c++) {
        size_t place = c;
        for (; place > 0 && key[arranged[place - 1]] > key[c]; place--)
            arranged[place] = arranged[place - 1];
        arranged[place] = c;
    }
    bool same = false;
    for (size_t place = 1; place < copies; place++)
        same |= key[arranged[place]] - key[arranged[place - 1]] < SAME;
    return same;
}

pl_status pl_shuffle_copies(pl_context *context, size_t genes, pl_columns keys, const size_t *unit, size_t *arranged,
                            bool *undecidable) {
    size_t copies = keys.count;
    pl_arena arena = {0};
    double *unit_key = PL_NEW(&arena, double, (genes * copies));
    if (!unit_key)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < genes; j++)
        for (size_t c = 0; c < copies; c++)
            unit_key[unit[j] * copies + c] += keys.column[c][j];
    for (size_t j = 0; j < genes; j++)
        undecidable[unit[j]] = arrange(copies, unit_key + unit[j] * copies, arranged + j * copies);
    pl_arena_free(&arena);
    return PL_OK;
}

void pl_unshuffle(const pl_shuffled_weights *weights, const pl_evidence *evidence) {
    for (size_t at = 0; at < weights->units * weights->copies; at++)
        evidence->importance[at] = 0;
    for (size_t j = 0; j < weights->genes; j++)
        evidence->own[j] = evidence->effect[j] = NAN;
    for (size_t k = 0; weights->genes > 0 && k < weights->count; k++) {
        size_t copy = weights->column[k] / weights->genes, j = weights->column[k] % weights->genes;
        if (!weights->undecidable[weights->unit[j]])
            evidence->importance[weights->unit[j] * weights->copies + copy] += weights->importance[k];
        if (copy == 0) {
            evidence->own[j] = weights->importance[k];
            evidence->effect[j] = weights->effect[k];
        }
    }
}
