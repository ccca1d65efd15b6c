/* Tests of sets of genes by their sum of squared scores. */
#include "discover/spectrum.h"
#include "plateau/pvalues.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* All the genes, for a set to be compared with. */
typedef struct {
    double count, total;
    double *by_rank;
} background;

typedef struct {
    const pl_genes *genes;
    const pl_gene_set *sets;
    size_t test_count;
    const pl_set_test *tests;
    background *backgrounds;
} testing;

static double sum_over(size_t count, const size_t *member, const double *values) {
    double sum = 0;
    for (size_t m = 0; m < count; m++)
        sum += values[member[m]];
    return sum;
}

static double against_the_others(const background *all, size_t count, const size_t *member, pl_spectrum spectrum,
                                 double sum) {
    double size = (double)count, usual = size * fmax(1, (all->total - sum) / (all->count - size));
    if (!(size < all->count && sum > usual))
        return 1;
    /* Ranks, so that one strong gene cannot carry a set. */
    double other_genes = gsl_cdf_chisq_Q(sum_over(count, member, all->by_rank), size);
    /* Whatever the true effects, the root of the sum varies by at most the root of the largest eigenvalue. */
    double other_patients = gsl_cdf_ugaussian_Q((sqrt(sum) - sqrt(usual)) / sqrt(spectrum.value[spectrum.count - 1]));
    return fmax(other_genes, other_patients);
}

static pl_status test_set(pl_context *context, void *data, size_t index) {
    const testing *work = data;
    pl_gene_set set = work->sets[index];
    pl_arena arena = {0};
    size_t *member = PL_NEW(&arena, size_t, set.count), count = 0;
    if (!member)
        return pl_out_of_memory(context);
    for (size_t m = 0; m < set.count; m++)
        if (work->genes->testable[set.member[m]])
            member[count++] = set.member[m];
    pl_spectrum spectrum = {0};
    pl_status status = count > 0 ? pl_spectrum_of(context, &arena, work->genes, count, member, &spectrum) : PL_OK;
    for (size_t k = 0; status == PL_OK && k < work->test_count; k++) {
        const pl_set_test *test = &work->tests[k];
        double sum = sum_over(count, member, test->square);
        double p = test->associated[index] = count > 0 ? pl_spectrum_tail(spectrum, sum) : NAN;
        if (test->stands_out)
            test->stands_out[index] =
                count > 0 ? fmax(p, against_the_others(&work->backgrounds[k], count, member, spectrum, sum)) : NAN;
    }
    pl_arena_free(&arena);
    return status;
}

static pl_status describe(pl_context *context, pl_arena *arena, const pl_genes *genes, const double *square,
                          background *all) {
    all->by_rank = PL_NEW(arena, double, genes->count);
    for (size_t j = 0; j < genes->count; j++)
        if (genes->testable[j])
            all->count++, all->total += square[j];
    return all->by_rank ? pl_chi_square_scores(context, genes->count, square, all->by_rank) : pl_out_of_memory(context);
}

pl_status pl_test_sets(pl_context *context, const pl_genes *genes, size_t set_count, const pl_gene_set *sets,
                       size_t test_count, const pl_set_test *tests) {
    pl_arena arena = {0};
    testing work = {genes, sets, test_count, tests, PL_NEW(&arena, background, test_count)};
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t k = 0; status == PL_OK && k < test_count; k++)
        if (tests[k].stands_out)
            status = describe(context, &arena, genes, tests[k].square, &work.backgrounds[k]);
    status = status == PL_OK ? pl_parallel(context, set_count, test_set, &work) : status;
    pl_arena_free(&arena);
    return status;
}
