/* Tests of sets of genes by their sum of squared scores. */
#include "discover/spectrum.h"
#include "plateau/pvalues.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* All the genes, for a set to be compared with. */
typedef struct {
    double count, total;
    double total_z, effect_variance; /* the second is that of z, less the 1 that chance gives */
    double *by_rank, *z_by_rank;
} background;

typedef struct {
    const pl_genes *genes;
    const pl_gene_set *sets;
    size_t test_count;
    const pl_set_test *tests;
    background *backgrounds;
    double *total_scores; /* of each patient, over all the genes */
    double testable;
} testing;

static double sum_over(size_t count, const size_t *member, const double *values) {
    double sum = 0;
    for (size_t m = 0; m < count; m++)
        sum += values[member[m]];
    return sum;
}

static double larger_than_the_others(const background *all, size_t count, const size_t *member, pl_spectrum spectrum,
                                     double sum) {
    double size = (double)count, usual = size * fmax(1, (all->total - sum) / (all->count - size));
    if (!(size < all->count && sum > usual))
        return 1;
    /* Ranks, so that one strong gene cannot carry a set. */
    double other_genes = gsl_cdf_chisq_Q(sum_over(count, member, all->by_rank), size);
    /* Whatever the true effects, the root of the sum varies by at most the root of the largest eigenvalue. */
    double other_patients = gsl_cdf_ugaussian_Q((sqrt(sum) - sqrt(usual)) / sqrtf(spectrum.value[spectrum.count - 1]));
    return fmax(other_genes, other_patients);
}

/* As camera does (Wu and Smyth 2012), but the genes' correlation widens only the noise, and not their true effects. */
static double aside_from_the_others(const background *all, size_t count, const size_t *member, const double *z,
                                    double noise) {
    double size = (double)count, others = all->count - size, sum = sum_over(count, member, z);
    if (!(others > 0))
        return 1;
    double shift = sum / size - (all->total_z - sum) / others;
    double by_value = fabs(shift) / sqrt(noise + all->effect_variance * (1 / size + 1 / others));
    double by_rank = fabs(sum_over(count, member, all->z_by_rank)) / sqrt(size);
    return 2 * gsl_cdf_ugaussian_Q(fmin(by_value, by_rank));
}

static void add_scores(const pl_genes *genes, size_t gene, double *sum) {
    const float *scores = genes->scores + gene * genes->n;
#pragma omp simd
    for (size_t i = 0; i < genes->n; i++)
        sum[i] += scores[i];
}

/* The variance, over samples of patients, of the set's mean z less that of the other genes. */
static double noise_of_shift(const testing *work, size_t count, const size_t *member, double *sum) {
    double size = (double)count, others = work->testable - size, variance = 0;
    for (size_t m = 0; m < count; m++)
        add_scores(work->genes, member[m], sum);
    for (size_t i = 0; i < work->genes->n; i++) {
        double shift = sum[i] / size - (work->total_scores[i] - sum[i]) / others;
        variance += shift * shift;
    }
    return variance;
}

static pl_status test_set(pl_context *context, void *data, size_t index) {
    const testing *work = data;
    pl_gene_set set = work->sets[index];
    pl_arena arena = {0};
    size_t *member = PL_NEW(&arena, size_t, set.count), count = 0;
    double *scores = PL_NEW(&arena, double, work->genes->n);
    if (arena.failed) {
        pl_arena_free(&arena);
        return pl_out_of_memory(context);
    }
    for (size_t m = 0; m < set.count; m++)
        if (work->genes->testable[set.member[m]])
            member[count++] = set.member[m];
    pl_spectrum spectrum = {0};
    pl_status status = count > 0 ? pl_spectrum_of(context, &arena, work->genes, count, member, &spectrum) : PL_OK;
    double noise = work->total_scores ? noise_of_shift(work, count, member, scores) : 0;
    for (size_t k = 0; status == PL_OK && k < work->test_count; k++) {
        const pl_set_test *test = &work->tests[k];
        double sum = sum_over(count, member, test->square);
        double p = test->associated[index] = count > 0 ? pl_spectrum_tail(spectrum, sum) : NAN;
        if (test->stands_out && count > 0) {
            double larger = larger_than_the_others(&work->backgrounds[k], count, member, spectrum, sum);
            double aside = aside_from_the_others(&work->backgrounds[k], count, member, test->z, noise);
            p = fmax(p, fmin(1, 2 * fmin(larger, aside)));
        }
        if (test->stands_out)
            test->stands_out[index] = p;
    }
    pl_arena_free(&arena);
    return status;
}

static pl_status describe(pl_context *context, pl_arena *arena, const pl_genes *genes, const pl_set_test *test,
                          background *all) {
    all->by_rank = PL_NEW(arena, double, genes->count);
    all->z_by_rank = PL_NEW(arena, double, genes->count);
    double squares = 0;
    for (size_t j = 0; j < genes->count; j++)
        if (genes->testable[j]) {
            all->count++;
            all->total += test->square[j];
            all->total_z += test->z[j];
            squares += test->z[j] * test->z[j];
        }
    all->effect_variance = fmax(0, squares / all->count - pow(all->total_z / all->count, 2) - 1);
    pl_status status = arena->failed ? pl_out_of_memory(context)
                                     : pl_scores_by_rank(context, genes->count, test->square, true, all->by_rank);
    return status == PL_OK ? pl_scores_by_rank(context, genes->count, test->z, false, all->z_by_rank) : status;
}

pl_status pl_test_sets(pl_context *context, const pl_genes *genes, size_t set_count, const pl_gene_set *sets,
                       size_t test_count, const pl_set_test *tests) {
    pl_arena arena = {0};
    testing work = {genes, sets, test_count, tests, .backgrounds = PL_NEW(&arena, background, test_count)};
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t k = 0; status == PL_OK && k < test_count; k++)
        if (tests[k].stands_out) {
            work.total_scores = work.total_scores ? work.total_scores : PL_NEW(&arena, double, genes->n);
            status = describe(context, &arena, genes, &tests[k], &work.backgrounds[k]);
        }
    for (size_t j = 0; status == PL_OK && work.total_scores && j < genes->count; j++) {
        add_scores(genes, j, work.total_scores);
        work.testable += genes->testable[j];
    }
    status = status == PL_OK ? pl_parallel(context, set_count, test_set, &work) : status;
    pl_arena_free(&arena);
    return status;
}
