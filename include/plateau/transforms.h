/* Summaries and transforms of a table's columns. Every column has n values, and NaN is missing.
 * A transformed cell depends on its own row alone, to the last bit, so a patient's result is the same in any batch. */
#ifndef PLATEAU_TRANSFORMS_H
#define PLATEAU_TRANSFORMS_H

#include "plateau/columns.h"
#include "plateau/context.h"

typedef struct {
    bool found;
    size_t column, row;
} pl_cell;

/* The rows to learn from. */
typedef struct {
    size_t count;
    const size_t *row; /* NULL for the first count rows */
} pl_rows;

/* Of the values that are not missing. Without any, all but `present` are NaN. */
typedef struct {
    size_t present;
    double mean, sd, min, max;
    double zeros; /* their share */
} pl_summary;

bool pl_all_finite(size_t n, const double *x);

/* Adds each column's missing values to its own count and to those of its n rows. */
void pl_count_missing(size_t n, pl_columns columns, double *by_row, double *by_column);

/* Sets incomplete[i] for each row with a missing value, and returns the first infinite cell. */
pl_cell pl_find_gaps(size_t n, pl_columns columns, bool *incomplete);

/* Fills one summary for each column. */
pl_status pl_summarize(pl_context *context, pl_columns columns, pl_rows rows, pl_summary *summaries);

/* Fills quantiles[j][k] for each column j and each of count shares from 0 to 1; NaN for a column with no values.
 * The r-th smallest of m values stands at (r - 1/2) / m, with straight lines between. */
pl_status pl_quantiles(pl_context *context, pl_columns columns, pl_rows rows, size_t count, const double *shares,
                       double *const *quantiles);

/* Adds each row's values that are not missing to its total. */
void pl_add_rows(size_t n, pl_columns columns, double *totals);

/* out = log2((x + offset) * scale[i]); scale may be NULL. Stops at the first cell with no logarithm, and sets *bad. */
pl_status pl_log2(pl_context *context, size_t n, pl_columns columns, double offset, const double *scale,
                  double *const *out, pl_cell *bad);

/* Replaces the missing values of column j by fills[j]. */
void pl_fill(size_t n, pl_columns columns, const double *fills, double *const *out);

/* Maps each column to the normal scale through its count >= 1 quantiles at these ascending shares, with straight lines
 * between them and constant beyond. A value that several quantiles share gets the middle of their shares. */
pl_status pl_normal_scores(pl_context *context, size_t n, pl_columns columns, size_t count, const double *shares,
                           pl_columns quantiles, double *const *out);

#endif
