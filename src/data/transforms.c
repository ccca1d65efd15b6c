#include "plateau/transforms.h"
#include "plateau/arena.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

pl_status pl_log2(pl_context *context, size_t n, pl_columns columns, double offset, const double *scale,
                  double *const *out, pl_cell *bad) {
    pl_status status = PL_OK;
    *bad = (pl_cell){0};
    for (size_t j = 0; j < columns.count && status == PL_OK; j++) {
        for (size_t i = 0; i < n; i++) {
            double shifted = columns.column[j][i] + offset;
            if (shifted <= 0) {
                *bad = (pl_cell){true, j, i};
                return PL_OK;
            }
            out[j][i] = log2(scale ? shifted * scale[i] : shifted);
        }
        status = pl_progress(context, (double)j / (double)columns.count);
    }
    return status;
}

void pl_fill(size_t n, pl_columns columns, const double *fills, double *const *out) {
    for (size_t j = 0; j < columns.count; j++)
        for (size_t i = 0; i < n; i++)
            out[j][i] = isnan(columns.column[j][i]) ? fills[j] : columns.column[j][i];
}

static double normal_score(double x, size_t count, const double *shares, const double *scores, const double *knots) {
    if (isnan(x))
        return x;
    x = fmin(fmax(x, knots[0]), knots[count - 1]);
    size_t first = 0, last = count - 1;
    while (first < last) {
        size_t middle = (first + last) / 2;
        if (knots[middle] < x)
            first = middle + 1;
        else
            last = middle;
    }
    if (first > 0 && knots[first] > x) {
        double beyond = (x - knots[first - 1]) / (knots[first] - knots[first - 1]);
        return scores[first - 1] + beyond * (scores[first] - scores[first - 1]);
    }
    while (last + 1 < count && knots[last + 1] == x)
        last++;
    return last == first ? scores[first] : gsl_cdf_ugaussian_Pinv((shares[first] + shares[last]) / 2);
}

pl_status pl_normal_scores(pl_context *context, size_t n, pl_columns columns, size_t count, const double *shares,
                           pl_columns quantiles, double *const *out) {
    pl_arena scratch = {0};
    double *scores = PL_NEW(&scratch, double, count);
    if (!scores)
        return pl_out_of_memory(context);
    for (size_t k = 0; k < count; k++)
        scores[k] = gsl_cdf_ugaussian_Pinv(shares[k]);
    pl_status status = PL_OK;
    for (size_t j = 0; j < columns.count && status == PL_OK; j++) {
        for (size_t i = 0; i < n; i++)
            out[j][i] = normal_score(columns.column[j][i], count, shares, scores, quantiles.column[j]);
        status = pl_progress(context, (double)j / (double)columns.count);
    }
    pl_arena_free(&scratch);
    return status;
}
