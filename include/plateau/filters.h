/* Summaries and transforms of a table's columns. Every column has n values, and NaN is missing. */
#ifndef PLATEAU_FILTERS_H
#define PLATEAU_FILTERS_H

#include "plateau/columns.h"

#include <stdbool.h>

typedef struct {
    bool found;
    size_t column, row;
} pl_cell;

/* Sets incomplete[i] for each row with a missing value, and returns the first infinite cell. */
pl_cell pl_find_gaps(size_t n, pl_columns columns, bool *incomplete);

#endif
