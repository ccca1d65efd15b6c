/* A sparse precision matrix P = B' diag(1 / variance) B, from regressing each column on a few earlier ones. B has ones
 * on its diagonal and minus the slopes below it. */
#ifndef PLATEAU_KNOCKOFF_PRECISION_H
#define PLATEAU_KNOCKOFF_PRECISION_H

#include "base/simd.h"
#include "knockoff/search/neighbours.h"

enum {
    PL_MOST_PARENTS = 8,
    PL_LANES = 32 /* vectors that P multiplies at once */
};

typedef float pl_lanes[PL_LANES];

PL_INLINE void pl_lanes_add(float *restrict sum, float factor, const float *restrict x) {
#pragma omp simd simdlen(PL_LANES)
    for (size_t i = 0; i < PL_LANES; i++)
        sum[i] += factor * x[i];
}

typedef struct {
    uint32_t other;
    float slope;
} pl_link;

typedef struct {
    uint32_t count;
    pl_link parent[PL_MOST_PARENTS];
    float variance; /* of what the parents leave */
} pl_regression;

typedef struct {
    size_t p;
    pl_regression *regression;
    size_t *first_child; /* p + 1 offsets into child */
    pl_link *child;      /* the same links, listed by parent */
} pl_precision;

/* From centred columns with this many degrees of freedom. A parent is one of a column's neighbours that raises twice
 * the log-likelihood by strictness * log p. At 2, the best of p unrelated normal columns seldom does. */
pl_status pl_precision_fit(pl_context *context, pl_arena *arena, const pl_floats *matrix,
                           const pl_neighbours *neighbours, size_t freedom, double strictness, pl_precision *precision);

/* The first half of a product with P: entries first to end - 1 of out = diag(1 / variance) B diag(weight) in. */
void pl_innovations(const pl_precision *precision, size_t first, size_t end, const float *weight, pl_lanes *in,
                    pl_lanes *out);

/* Children lie anywhere, so a pass over the columns asks early for those of a later one. */
PL_INLINE void pl_prefetch_children(const pl_precision *precision, pl_lanes *values, size_t j) {
    enum { AHEAD = 6 };
    if (j + AHEAD < precision->p)
        for (size_t k = precision->first_child[j + AHEAD]; k < precision->first_child[j + AHEAD + 1]; k++)
            pl_prefetch(values[precision->child[k].other], sizeof *values);
}

/* The second half: adds entry j of B' innovations, times the factor, to sum. */
PL_INLINE void pl_add_product(const pl_precision *precision, pl_lanes *innovations, size_t j, float factor,
                              float *restrict sum) {
    pl_prefetch_children(precision, innovations, j);
    pl_lanes_add(sum, factor, innovations[j]);
    for (size_t k = precision->first_child[j]; k < precision->first_child[j + 1]; k++)
        pl_lanes_add(sum, -precision->child[k].slope * factor, innovations[precision->child[k].other]);
}

#endif
