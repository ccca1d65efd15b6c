/* Statistics of a column within groups of rows. They pass over missing values, and over rows of no group. */
#ifndef PLATEAU_AGGREGATE_H
#define PLATEAU_AGGREGATE_H

#include "plateau/rows.h"

typedef enum { PL_COUNT, PL_SUM, PL_MEAN, PL_SD, PL_MIN, PL_MAX, PL_FIRST, PL_LAST } pl_statistic;

/* Fills one value a group. Without values the count and the sum are 0, and the others NaN; the SD needs two. */
pl_status pl_aggregate(pl_context *context, size_t n, const double *x, pl_membership groups, pl_statistic statistic,
                       double *out);

/* Fills out[k][group - 1] for each of count shares from 0 to 1, as Stata and SAS define a percentile: the value that
 * reaches the share, or the mean of two at a step. */
pl_status pl_percentiles(pl_context *context, size_t n, const double *x, pl_membership groups, size_t count,
                         const double *shares, double *const *out);

/* Fills each row's sum over its group's rows so far. */
pl_status pl_running_sum(pl_context *context, size_t n, const double *x, pl_membership groups, double *out);

#endif
