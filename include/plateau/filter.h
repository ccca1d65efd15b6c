/* The knockoff filter, for one knockoff of each gene or several (Barber and Candes 2015; Gimenez and Zou 2019).
 * A unit is a gene or a group of genes. */
#ifndef PLATEAU_FILTER_H
#define PLATEAU_FILTER_H

#include "plateau/columns.h"
#include "plateau/context.h"

#include <stdint.h>

/* A random number for each column that depends on its standardized values alone, with rows taken in the given order.
 * Sorting a unit's copies by it shuffles them, and gives the same arrangement whichever copy is the real one. */
pl_status pl_fingerprints(pl_context *context, size_t n, pl_columns columns, const size_t *order, uint64_t seed,
                          double *fingerprint);

/* `importance` has 1 + knockoffs values for each unit, the real one first. |W| is the lead of the most important copy
 * over the mean of the others. W is positive if that copy is the real one, and zero if the lead is shared. */
void pl_knockoff_statistics(size_t units, size_t knockoffs, const double *importance, double *w);

/* The smallest FDR at which knockoff+ selects each unit, or 1 if none below 1 does. */
pl_status pl_knockoff_filter(pl_context *context, size_t units, size_t knockoffs, const double *w, double *fdr);

/* E-values whose sum over null units has a mean of at most `units` (Ren and Barber 2024). They come from the threshold
 * of knockoff+ at `level`, or from the point at which too few units are left to reach that level. */
pl_status pl_knockoff_evalues(pl_context *context, size_t units, size_t knockoffs, const double *w, double level,
                              double *evalue);

#endif
