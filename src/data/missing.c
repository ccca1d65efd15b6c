#include "plateau/missing.h"

#include <math.h>

void pl_count_missing(size_t n, pl_columns columns, double *by_row, double *by_column) {
    for (size_t j = 0; j < columns.count; j++)
        for (size_t i = 0; i < n; i++)
            if (isnan(columns.column[j][i])) {
                by_row[i]++;
                by_column[j]++;
            }
}
