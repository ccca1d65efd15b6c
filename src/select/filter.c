#include "plateau/filter.h"

#include "plateau/arena.h"

#include <math.h>
#include <stdlib.h>

void pl_knockoff_statistics(size_t units, size_t knockoffs, const double *importance, double *w, size_t *leader) {
    for (size_t j = 0; j < units; j++, importance += knockoffs + 1) {
        size_t best = 0, sharing = 0;
        for (size_t c = 1; c <= knockoffs; c++)
            best = importance[c] > importance[best] ? c : best;
        double lead = 0;
        for (size_t c = 0; c <= knockoffs; c++) {
            lead += importance[best] - importance[c];
            sharing += importance[c] == importance[best];
        }
        w[j] = sharing > 1 ? 0 : (best == 0 ? lead : -lead) / (double)knockoffs;
        leader[j] = best;
    }
}

/* A unit with non-zero W, and the counts at the threshold |W|, which units of equal size share. */
typedef struct {
    double size;
    size_t unit, positive, negative;
    double misplaced;
} threshold;

static int larger_first(const void *a, const void *b) {
    double x = ((const threshold *)a)->size, y = ((const threshold *)b)->size;
    return (x < y) - (x > y);
}

static threshold *list_thresholds(pl_arena *arena, size_t units, const double *w, const double *misplaced,
                                  size_t *count) {
    threshold *list = PL_NEW(arena, threshold, units);
    if (!list)
        return NULL;
    *count = 0;
    for (size_t j = 0; j < units; j++)
        if (fabs(w[j]) > 0)
            list[(*count)++] = (threshold){.size = fabs(w[j]), .unit = j};
    qsort(list, *count, sizeof *list, larger_first);
    size_t positive = 0;
    double expected = 0;
    for (size_t first = 0, end = 0; first < *count;) {
        for (; end < *count && list[end].size == list[first].size; end++) {
            positive += w[list[end].unit] > 0;
            expected += misplaced ? fmin(fmax(misplaced[list[end].unit], 0), 1) : 0;
        }
        for (; first < end; first++) {
            list[first].positive = positive;
            list[first].negative = end - positive;
            list[first].misplaced = expected;
        }
    }
    return list;
}

/* One division, so that a ratio equal to the target compares equal to it. */
static double estimated_fdr(size_t negative, size_t positive, size_t knockoffs) {
    return (double)(1 + negative) / (double)(knockoffs * (positive > 0 ? positive : 1));
}

pl_status pl_knockoff_filter(pl_context *context, size_t units, size_t knockoffs, const double *w,
                             const double *misplaced, double *fdr) {
    pl_arena arena = {0};
    size_t count;
    const threshold *list = list_thresholds(&arena, units, w, misplaced, &count);
    if (!list)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < units; j++)
        fdr[j] = 1;
    double smallest = 1;
    while (count-- > 0) {
        size_t against = list[count].negative + (size_t)lround(list[count].misplaced * (double)knockoffs);
        smallest = fmin(smallest, estimated_fdr(against, list[count].positive, knockoffs));
        if (w[list[count].unit] > 0)
            fdr[list[count].unit] = smallest;
    }
    pl_arena_free(&arena);
    return PL_OK;
}

pl_status pl_knockoff_evalues(pl_context *context, size_t units, size_t knockoffs, const double *w, double level,
                              double *evalue) {
    pl_arena arena = {0};
    size_t count;
    const threshold *list = list_thresholds(&arena, units, w, NULL, &count);
    if (!list)
        return pl_out_of_memory(context);
    for (; count > 0; count--) {
        const threshold *last = &list[count - 1];
        if (estimated_fdr(last->negative, last->positive, knockoffs) <= level ||
            estimated_fdr(0, last->positive, knockoffs) > level)
            break;
    }
    for (size_t j = 0; j < units; j++)
        evalue[j] = 0;
    for (size_t k = 0; k < count; k++)
        if (w[list[k].unit] > 0)
            evalue[list[k].unit] = (double)(units * knockoffs) / (double)(1 + list[count - 1].negative);
    pl_arena_free(&arena);
    return PL_OK;
}
