/* Sorting that remembers where each value came from. */
#ifndef PLATEAU_SORT_H
#define PLATEAU_SORT_H

#include "plateau/columns.h"

typedef struct {
    double key;
    size_t index;
} pl_keyed;

/* Sorts by key, and equal keys by index. */
void pl_sort_keyed(size_t count, pl_keyed *items);

/* Fills sorted with the values and their positions, in that order. */
void pl_sort_values(size_t count, const double *values, pl_keyed *sorted);

#endif
