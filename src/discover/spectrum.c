#include "discover/spectrum.h"

#include "base/sizes.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Above this order, eigenvalues are quicker by way of a band matrix. */
enum { LARGE_ORDER = 1000, GENES_AT_ONCE = 1024 };

typedef struct {
    double value, slope, curvature;
} cumulants;

/* The cumulant function of the sum of (eigenvalue - level) * chi-square, whose sign is that of the ratio - level. */
static cumulants cumulants_at(pl_spectrum s, double level, double t, bool with_value) {
    cumulants k = {0};
    for (size_t i = 0; i <= s.count; i++) {
        double weight = (i < s.count ? s.value[i] : 0) - level;
        double times = i < s.count ? 1 : (double)(s.dimensions - s.count), tilted = weight / (1 - 2 * t * weight);
        if (times > 0) {
            k.value -= with_value ? times * log1p(-2 * t * weight) / 2 : 0;
            k.slope += times * tilted;
            k.curvature += 2 * times * tilted * tilted;
        }
    }
    return k;
}

/* By the saddlepoint, as in Kuonen (1999). */
double pl_spectrum_tail(pl_spectrum s, double sum) {
    double largest = s.value[s.count - 1], smallest = s.count < s.dimensions ? 0 : s.value[0];
    double level = fmin(sum / (double)s.dimensions, largest - 1e-3 * (largest - smallest));
    if (level <= smallest + 1e-9 * largest)
        return 1;
    double low = 0.5 / (smallest - level), high = 0.5 / (largest - level), t = 0;
    for (int steps = 0; steps < 100; steps++) {
        cumulants k = cumulants_at(s, level, t, false);
        if (k.slope * k.slope < 1e-16 * k.curvature)
            break;
        *(k.slope > 0 ? &high : &low) = t;
        double next = t - k.slope / k.curvature;
        t = next > low && next < high ? next : (low + high) / 2;
    }
    cumulants k = cumulants_at(s, level, t, true);
    double w = copysign(sqrt(fmax(0, -2 * k.value)), t);
    double deviate = fabs(w) > 1e-4 ? w + log(t * sqrt(k.curvature) / w) / w : 0;
    return erfc(deviate / M_SQRT2) / 2;
}

/* Fills the lower triangle of the smaller of the two Gram matrices. */
static pl_status fill_gram(pl_context *context, const pl_genes *genes, size_t count, const size_t *member,
                           float *gathered, float *gram) {
    size_t n = genes->n, at_once = count <= n ? count : GENES_AT_ONCE;
    pl_status status = PL_OK;
    for (size_t first = 0; status == PL_OK && first < count; first += at_once) {
        size_t length = pl_smaller(at_once, count - first);
        for (size_t m = 0; m < length; m++)
            memcpy(gathered + m * n, genes->scores + member[first + m] * n, n * sizeof *gathered);
        if (count <= n)
            cblas_ssyrk(CblasColMajor, CblasLower, CblasTrans, (int)count, (int)n, 1, gathered, (int)n, 0, gram,
                        (int)count);
        else
            cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)n, (int)length, 1, gathered, (int)n, 1, gram,
                        (int)n);
        status = pl_progress(context, 0.7 * (double)(first + length) / (double)count);
    }
    return status;
}

pl_status pl_spectrum_of(pl_context *context, pl_arena *arena, const pl_genes *genes, size_t count,
                         const size_t *member, pl_spectrum *found) {
    size_t n = genes->n, order = pl_smaller(n, count), dimensions = n - genes->rank;
    float *gathered = PL_NEW(arena, float, n *(count <= n ? count : pl_smaller(count, GENES_AT_ONCE)));
    float *gram = PL_NEW(arena, float, order *order), *value = PL_NEW(arena, float, order), wanted = 0;
    pl_status status =
        arena->failed ? pl_out_of_memory(context) : fill_gram(context, genes, count, member, gathered, gram);
    if (status != PL_OK)
        return status;
    __typeof__(LAPACKE_ssyev_work) *solve = order > LARGE_ORDER ? LAPACKE_ssyev_2stage_work : LAPACKE_ssyev_work;
    solve(LAPACK_COL_MAJOR, 'N', 'L', (int)order, gram, (int)order, value, &wanted, -1);
    float *work = PL_NEW(arena, float, (size_t)wanted + 64);
    if (!work)
        return pl_out_of_memory(context);
    if (solve(LAPACK_COL_MAJOR, 'N', 'L', (int)order, gram, (int)order, value, work, (int)wanted + 64) != 0)
        return pl_fail(context, PL_NUMERICAL, "the eigenvalues of a set of genes were not found");
    for (size_t i = 0; i < order; i++)
        value[i] = fmaxf(value[i], 0);
    size_t kept = pl_smaller(order, dimensions);
    *found = (pl_spectrum){kept, dimensions, value + order - kept};
    return PL_OK;
}
