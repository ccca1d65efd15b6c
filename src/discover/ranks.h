/* Normal scores of one column after another. */
#ifndef PLATEAU_RANKS_H
#define PLATEAU_RANKS_H

#include "base/sort.h"
#include "plateau/arena.h"

#include <stdint.h>

/* The expected normal order statistics of n values, by Blom's rule. NULL without memory. */
double *pl_normal_quantiles(pl_arena *arena, size_t n);

/* One thread's working memory. */
typedef struct {
    size_t n;
    const double *quantile;
    pl_keyed *items, *spare;
    uint32_t *bucket, *count;
} pl_ranker;

/* Check the arena afterwards. */
pl_ranker pl_ranker_open(pl_arena *arena, size_t n, const double *quantile);

/* Equal values share the mean of their scores. Returns how many values are distinct. */
size_t pl_rank_scores(const pl_ranker *ranker, const double *values, double *scores);

#endif
