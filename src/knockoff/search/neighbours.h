/* Each column's most correlated earlier columns, without a matrix of all pairs. */
#ifndef PLATEAU_KNOCKOFF_NEIGHBOURS_H
#define PLATEAU_KNOCKOFF_NEIGHBOURS_H

#include "knockoff/layout.h"

enum { PL_NEIGHBOURS = 40 };

#define PL_STRENGTH_ERROR 0.02

typedef struct {
    uint32_t count;
    uint32_t index[PL_NEIGHBOURS];
    float strength[PL_NEIGHBOURS]; /* the absolute correlation, to within PL_STRENGTH_ERROR, largest first */
} pl_neighbours;

/* The rows on which to compare all pairs: every row, unless there are so many columns that this would take long. */
size_t pl_screening_rows(size_t n, size_t p);

/* Fills one zeroed list for each centred column. Pairs that look like chance on the first `screened` rows are left out.
 */
pl_status pl_find_neighbours(pl_context *context, const pl_floats *matrix, size_t screened, pl_neighbours *neighbours);

/* The same, but sure only of pairs with at least this correlation, for which a few rows may be enough. */
pl_status pl_find_close_neighbours(pl_context *context, const pl_floats *matrix, double correlation,
                                   pl_neighbours *neighbours);

/* Neighbours among the first `offered` columns, which also become neighbours of their own neighbours. Column k is no
 * neighbour of the column group_of[k]. */
pl_status pl_find_regressors(pl_context *context, const pl_floats *matrix, size_t offered, const size_t *group_of,
                             pl_neighbours *neighbours);

#endif
