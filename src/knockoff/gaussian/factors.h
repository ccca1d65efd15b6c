/* The few directions that many columns share. */
#ifndef PLATEAU_KNOCKOFF_FACTORS_H
#define PLATEAU_KNOCKOFF_FACTORS_H

#include "knockoff/layout.h"

/* The scores of the leading `count` principal components, largest first, as orthonormal columns.
 * count is at most half the rows. */
pl_status pl_principal_scores(pl_context *context, pl_arena *arena, const pl_floats *matrix, size_t count,
                              pl_floats *scores);

/* Removes orthonormal scores from each column. If loading is not NULL, column j's coordinates go to
 * loading[j * stride] and on. */
pl_status pl_remove_scores(pl_context *context, const pl_floats *scores, const pl_floats *matrix, float *loading,
                           size_t stride);

/* Takes the leading factors of the layout's columns, which come first in `residuals`, out of all of those. They join
 * the layout's basis, in the arena. */
pl_status pl_remove_factors(pl_context *context, pl_arena *scratch, pl_arena *arena, pl_layout *layout,
                            const pl_floats *residuals, size_t count);

#endif
