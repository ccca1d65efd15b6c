#include "base/sort.h"

#include <stdlib.h>

static int compare_keyed(const void *left, const void *right) {
    const pl_keyed *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->index > b->index) - (a->index < b->index);
}

void pl_sort_keyed(size_t count, pl_keyed *items) {
    qsort(items, count, sizeof *items, compare_keyed);
}

void pl_sort_values(size_t count, const double *values, pl_keyed *sorted) {
    for (size_t i = 0; i < count; i++)
        sorted[i] = (pl_keyed){values[i], i};
    pl_sort_keyed(count, sorted);
}
