#include "plateau/pvalues.h"

#include "base/sort.h"
#include "plateau/arena.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

void pl_two_sided(size_t count, const double *z, double *p) {
    for (size_t i = 0; i < count; i++)
        p[i] = erfc(fabs(z[i]) / M_SQRT2);
}

void pl_combine_p(size_t count, pl_columns p, const double *weight, double *combined) {
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t k = 0; k < p.count; k++) {
            /* A p-value of 1 would have an infinite term, and overrule all the others. */
            double one = p.column[k][i] > 0.9 ? 0.9 : p.column[k][i];
            sum += weight[k] / tan(M_PI * one);
        }
        combined[i] = atan2(1, sum) / M_PI;
    }
}

/* Sorts the values that are not NaN, which it copies to `result`. Returns NULL without memory. */
static pl_keyed *sorted_present(pl_arena *arena, size_t count, const double *values, double *result, size_t *present) {
    pl_keyed *sorted = PL_NEW(arena, pl_keyed, count);
    *present = 0;
    for (size_t i = 0; sorted && i < count; i++) {
        result[i] = values[i];
        if (!isnan(values[i]))
            sorted[(*present)++] = (pl_keyed){values[i], i};
    }
    if (sorted)
        pl_sort_keyed(*present, sorted);
    return sorted;
}

pl_status pl_q_values(pl_context *context, size_t count, const double *p, double *q) {
    pl_arena arena = {0};
    size_t tests;
    const pl_keyed *sorted = sorted_present(&arena, count, p, q, &tests);
    double least = 1;
    for (size_t rank = tests; rank > 0; rank--)
        q[sorted[rank - 1].index] = least = fmin(least, sorted[rank - 1].key * (double)tests / (double)rank);
    pl_arena_free(&arena);
    return sorted ? PL_OK : pl_out_of_memory(context);
}

pl_status pl_scores_by_rank(pl_context *context, size_t count, const double *values, bool squares, double *scores) {
    pl_arena arena = {0};
    size_t tests;
    const pl_keyed *sorted = sorted_present(&arena, count, values, scores, &tests);
    for (size_t rank = 0; rank < tests; rank++) {
        double z = gsl_cdf_ugaussian_Qinv(((double)(tests - rank) - 0.5) / (double)(squares ? 2 * tests : tests));
        scores[sorted[rank].index] = squares ? z * z : z;
    }
    pl_arena_free(&arena);
    return sorted ? PL_OK : pl_out_of_memory(context);
}
