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

static int compare_rows(const void *left, const void *right, void *columns) {
    const pl_columns *keys = columns;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    for (const double *const *key = keys->column; key < keys->column + keys->count; key++)
        if ((*key)[a] != (*key)[b])
            return (*key)[a] < (*key)[b] ? -1 : 1;
    return (a > b) - (a < b);
}

void pl_sort_rows(pl_columns keys, size_t count, size_t *rows) {
    qsort_r(rows, count, sizeof *rows, compare_rows, &keys);
}
