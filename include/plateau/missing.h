/* Where values are missing. */
#ifndef PLATEAU_MISSING_H
#define PLATEAU_MISSING_H

#include "plateau/columns.h"

/* Adds each column's missing values to its own count and to those of its n rows. */
void pl_count_missing(size_t n, pl_columns columns, double *by_row, double *by_column);

#endif
