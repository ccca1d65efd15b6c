/* A problem in the compact form that the posterior sampler's chains share. */
#ifndef PLATEAU_POSTERIOR_DATA_H
#define PLATEAU_POSTERIOR_DATA_H

#include "plateau/arena.h"
#include "posterior/posterior_moves.h"

typedef struct {
    size_t forced_count, genes;
    pl_packed_column *forced; /* uncorrelated, with unit variance, and spanning the forced-in columns */
    const pl_packed_column *candidates;
} packed_part;

typedef struct {
    size_t rows; /* padded */
    pl_outcome outcome;
    pl_clock clock;
    pl_packed_column ones;
    packed_part part[PL_PARTS];
} packed_problem;

pl_status pl_pack_problem(pl_context *context, pl_arena *arena, const pl_problem *problem,
                          const pl_posterior_settings *settings, packed_problem *packed);

#endif
