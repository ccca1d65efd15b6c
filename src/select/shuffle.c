/* Hides which copy of a gene is real, so that neither ties nor the order of a sweep can favour it. */
#include "base/ranges.h"
#include "base/simd.h"
#include "plateau/filter.h"
#include "plateau/random.h"

#include <math.h>

/* Keys this close belong to columns that are the same up to rounding. */
static const double SAME = 1e-8;

typedef struct {
    const pl_copies *data;
    const double *weight; /* of each row */
    double *key;          /* of each copy of each gene */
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
    for (size_t c = 0; c < job->data->copies; c++)
        for (size_t j = range->first; j < range->first + range->count; j++)
            job->key[j * job->data->copies + c] = project(job->data->n, job->data->version[c].column[j], job->weight);
    return PL_OK;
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

pl_status pl_shuffle_copies(pl_context *context, const pl_copies *data, size_t *arranged, bool *undecidable) {
    enum { GENES_A_TASK = 1024 };
    size_t genes = data->version[0].count, copies = data->copies;
    pl_arena arena = {0};
    double *weight = PL_NEW(&arena, double, data->n), *unit_key = PL_NEW(&arena, double, (genes * copies));
    keying job = {data, weight, PL_NEW(&arena, double, (genes * copies))};
    pl_rng rng;
    pl_rng_open(&rng, data->seed, 0);
    for (size_t i = 0; weight && i < data->n; i++)
        weight[data->order[i]] = pl_normal(&rng);
    pl_status status =
        arena.failed ? pl_out_of_memory(context) : pl_for_ranges(context, genes, GENES_A_TASK, key_range, &job);
    for (size_t j = 0; status == PL_OK && j < genes; j++)
        for (size_t c = 0; c < copies; c++)
            unit_key[data->unit[j] * copies + c] += job.key[j * copies + c];
    for (size_t j = 0; status == PL_OK && j < genes; j++)
        undecidable[data->unit[j]] = arrange(copies, unit_key + data->unit[j] * copies, arranged + j * copies);
    pl_arena_free(&arena);
    return status;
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
