#include "discover/ranks.h"

#include "base/simd.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum { BUCKETS_PER_VALUE = 4, SHORT_RUN = 24, MOST_DEPTH = 6 };

double *pl_normal_quantiles(pl_arena *arena, size_t n) {
    double *quantile = PL_NEW(arena, double, n);
    for (size_t i = 0; quantile && i < n; i++)
        quantile[i] = gsl_cdf_ugaussian_Pinv(((double)i + 0.625) / ((double)n + 0.25));
    return quantile;
}

pl_ranker pl_ranker_open(pl_arena *arena, size_t n, const double *quantile) {
    return (pl_ranker){.n = n,
                       .quantile = quantile,
                       .items = PL_NEW(arena, pl_keyed, n),
                       .spare = PL_NEW(arena, pl_keyed, n),
                       .bucket = PL_NEW(arena, uint32_t, n),
                       .count = PL_NEW(arena, uint32_t, BUCKETS_PER_VALUE * n + 2)};
}

/* Deals the values into evenly spaced buckets, and crowded buckets again, so that each ends near its place. */
PL_VECTORIZED static void deal(const pl_ranker *ranker, size_t first, size_t length, int depth) {
    pl_keyed *items = ranker->items + first, *spare = ranker->spare;
    uint32_t *bucket = ranker->bucket + first, *count = ranker->count;
    double low = items[0].key, high = low;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < length; i++) {
        low = items[i].key < low ? items[i].key : low;
        high = items[i].key > high ? items[i].key : high;
    }
    if (low == high)
        return;
    size_t buckets = BUCKETS_PER_VALUE * length;
    double scale = (double)(buckets - 1) / (high - low);
    if (depth == MOST_DEPTH || !isnormal(scale) || buckets > INT32_MAX) {
        pl_sort_keyed(length, items);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < length; i++) {
        double place = (items[i].key - low) * scale;
        bucket[i] = place > 0 ? (uint32_t)(int32_t)place : 0;
    }
    memset(count, 0, buckets * sizeof *count);
    for (size_t i = 0; i < length; i++)
        count[bucket[i]]++;
    uint32_t total = 0, fullest = 0;
    for (size_t b = 0; b < buckets; b++) {
        uint32_t here = count[b];
        fullest = here > fullest ? here : fullest;
        count[b] = total;
        total += here;
    }
    for (size_t i = 0; i < length; i++)
        spare[count[bucket[i]]++] = items[i];
    memcpy(items, spare, length * sizeof *items);

    for (size_t start = 0, end = 0; fullest > SHORT_RUN && start < length; start = end) {
        double next = floor((items[start].key - low) * scale) + 1;
        for (end = start + 1; end < length && (items[end].key - low) * scale < next;)
            end++;
        if (end - start > SHORT_RUN)
            deal(ranker, first + start, end - start, depth + 1);
    }
}

static void insertion_sort(size_t n, pl_keyed *items) {
    for (size_t i = 1; i < n; i++)
        if (items[i].key < items[i - 1].key) {
            pl_keyed item = items[i];
            size_t place = i;
            for (; place > 0 && item.key < items[place - 1].key; place--)
                items[place] = items[place - 1];
            items[place] = item;
        }
}

size_t pl_rank_scores(const pl_ranker *ranker, const double *values, double *scores) {
    size_t n = ranker->n, distinct = 0;
    pl_keyed *items = ranker->items;
    for (size_t i = 0; i < n; i++)
        items[i] = (pl_keyed){values[i], i};
    deal(ranker, 0, n, 0);
    insertion_sort(n, items);
    for (size_t start = 0, end = 0; start < n; start = end, distinct++) {
        double score = ranker->quantile[start];
        for (end = start + 1; end < n && items[end].key == items[start].key; end++)
            score += ranker->quantile[end];
        if (end == start + 1) {
            scores[items[start].index] = score;
            continue;
        }
        score /= (double)(end - start);
        for (size_t i = start; i < end; i++)
            scores[items[i].index] = score;
    }
    return distinct;
}
