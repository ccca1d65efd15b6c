/* Arithmetic on many p-values. NaN stands for a test that was not made, and stays NaN. */
#ifndef PLATEAU_PVALUES_H
#define PLATEAU_PVALUES_H

#include "plateau/columns.h"
#include "plateau/context.h"

/* Of normal deviates. */
void pl_two_sided(size_t count, const double *z, double *p);

/* The Cauchy combination of each row (Liu and Xie 2020), whose small values hold whatever the tests' correlation. The
 * weights sum to 1. */
void pl_combine_p(size_t count, pl_columns p, const double *weight, double *combined);

/* Benjamini and Hochberg's: the lowest false discovery rate at which each test is a finding. */
pl_status pl_q_values(pl_context *context, size_t count, const double *p, double *q);

/* Replaces each value by the quantile of its rank in the normal law, or for squares in the chi-square. NaN stays. */
pl_status pl_scores_by_rank(pl_context *context, size_t count, const double *values, bool squares, double *scores);

#endif
