/* The Gaussian copula (Liu, Lafferty and Wasserman 2009). Knockoffs are made for the columns' normal scores, and each
 * then takes its column's own values in the order of its ranks. A knockoff is thus a permutation of its column. */
#ifndef PLATEAU_KNOCKOFF_COPULA_H
#define PLATEAU_KNOCKOFF_COPULA_H

#include "knockoff/layout.h"

typedef struct {
    pl_layout layout;     /* of the columns on their own scales */
    const double **score; /* by position; a constant column stands for itself */
} pl_copula;

/* Tied values share the mean of their scores. Breaking ties at random would hide much of the correlation between sparse
 * columns, and their knockoffs would lack it. */
pl_status pl_copula_score(pl_context *context, pl_arena *arena, const pl_layout *layout, pl_columns columns,
                          pl_copula *copula);

/* Turns knockoffs of the scores into knockoffs of the columns, in place. */
pl_status pl_copula_restore(pl_context *context, const pl_copula *copula, double *const *knockoff);

#endif
