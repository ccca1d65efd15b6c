#include "plateau/wild.h"

#include "base/ranges.h"
#include "base/simd.h"

#include <gsl/gsl_sort_double.h>
#include <stdint.h>
#include <string.h>

enum { ROWS_A_WILD_VALUE = 10, COLUMNS_A_TASK = 1024 };

static const double LEAST_SHARE_OF_RANGE = 0.25;

typedef struct {
    size_t n;
    pl_columns columns;
    pl_wild_values *found;
} search;

/* Spares most columns a sort: a gap of a quarter of the range leaves seven neighbouring bins of 31 empty, or six if
 * rounding is against it. */
PL_VECTORIZED static bool may_have_gap(size_t n, const double *x, pl_wild_values *found) {
    enum { BINS = 31, EMPTY_RUN = 6 };
    double low = x[0], high = x[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < n; i++) {
        low = x[i] < low ? x[i] : low;
        high = x[i] > high ? x[i] : high;
    }
    *found = (pl_wild_values){low, high, 0};
    double scale = BINS / (high - low);
    if (!(scale > 0 && isfinite(scale)))
        return false;
    uint32_t filled = 0;
#pragma omp simd reduction(| : filled)
    for (size_t i = 0; i < n; i++) {
        double bin = (x[i] - low) * scale;
        filled |= 1u << (int32_t)(bin < BINS ? bin : BINS);
    }
    uint32_t run = ~filled;
    for (int k = 1; k < EMPTY_RUN; k++)
        run &= ~filled >> k;
    return run != 0;
}

/* `end` points to the outermost value on one side, and `inwards` is the step to the next. Returns how many are wild on
 * that side, of which `known` have been found before. */
static size_t wild_from(const double *end, ptrdiff_t inwards, size_t n, size_t known, double range) {
    size_t most = n / ROWS_A_WILD_VALUE;
    double median = (end[inwards * (ptrdiff_t)((n - 1) / 2)] + end[inwards * (ptrdiff_t)(n / 2)]) / 2;
    double opposite = fabs(end[inwards * (ptrdiff_t)(n - 1 - most)] - median);
    for (size_t m = most; m > known; m--) {
        double inner = end[inwards * (ptrdiff_t)m], gap = fabs(end[inwards * (ptrdiff_t)(m - 1)] - inner);
        double spread = fmax(fabs(inner - median), opposite);
        if (spread == 0) /* nearly all values are equal, as in a rare mutation */
            spread = fabs(end[inwards * (ptrdiff_t)(n - 1)] - inner);
        if (spread > 0 && gap > (double)m * spread && gap >= LEAST_SHARE_OF_RANGE * range)
            return m;
    }
    return known;
}

/* Repeats, because one wild value can hide a lesser one. */
static pl_wild_values find_in_sorted(size_t n, const double *sorted) {
    size_t low = 0, high = 0, before;
    do {
        before = low + high;
        double range = sorted[n - 1 - high] - sorted[low];
        low = wild_from(sorted, 1, n, low, range);
        high = wild_from(sorted + n - 1, -1, n, high, range);
    } while (low + high > before);
    return (pl_wild_values){sorted[low], sorted[n - 1 - high], low + high};
}

static pl_status search_range(const pl_range *range, const void *data) {
    const search *job = data;
    double *sorted = PL_NEW(range->scratch, double, job->n);
    for (size_t j = range->first; sorted && j < range->first + range->count; j++) {
        if (may_have_gap(job->n, job->columns.column[j], &job->found[j])) {
            gsl_sort(memcpy(sorted, job->columns.column[j], job->n * sizeof *sorted), 1, job->n);
            job->found[j] = find_in_sorted(job->n, sorted);
        }
        if (pl_range_progress(range, j, job->n) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_find_wild_values(pl_context *context, size_t n, pl_columns columns, pl_wild_values *found) {
    if (n == 0)
        return pl_fail(context, PL_BAD_INPUT, "there are no rows");
    return pl_for_ranges(context, columns.count, COLUMNS_A_TASK, search_range, &(search){n, columns, found});
}

void pl_winsorize(size_t n, const double *x, pl_wild_values wild, double *out) {
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] < wild.lowest ? wild.lowest : x[i] > wild.highest ? wild.highest : x[i];
}
