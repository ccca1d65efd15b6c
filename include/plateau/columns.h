/* A matrix as a list of columns, so that a model can use a table's columns where they lie. A missing value is NaN. */
#ifndef PLATEAU_COLUMNS_H
#define PLATEAU_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count;
    const double *const *column; /* all of one length, which the caller states */
} pl_columns;

/* Whether two lists point to the same columns in the same order, so that work on one serves both. */
bool pl_same_columns(pl_columns a, pl_columns b);

typedef struct {
    double mean;
    double sd; /* divisor n - 1; exactly zero if the column is constant up to rounding */
} pl_moments;

/* Mean and standard deviation of n >= 1 values, none missing. */
pl_moments pl_column_moments(size_t n, const double *x);

/* The moments of count values with this mean and sum of squared deviations. */
pl_moments pl_moments_from(double mean, double squares, double count);

#endif
