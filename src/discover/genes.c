/* Genes as normal scores. Ranks make outliers and skewed counts harmless, and any monotone transform irrelevant. */
#include "base/simd.h"
#include "base/sizes.h"
#include "discover/basis.h"
#include "discover/ranks.h"

#include <string.h>

PL_VECTORIZED pl_gene_shape pl_shape_of(size_t n, const double *x) {
    double second = 0, third = 0, fourth = 0, count = (double)n;
#pragma omp simd reduction(+ : second, third, fourth)
    for (size_t i = 0; i < n; i++) {
        double square = x[i] * x[i];
        second += square;
        third += square * x[i];
        fourth += square * square;
    }
    if (second == 0)
        return (pl_gene_shape){0};
    return (pl_gene_shape){(float)(third / second * sqrt(count / second)),
                           (float)(count * fourth / (second * second) - 3)};
}

static void build_basis(pl_genes *genes, pl_columns forced) {
    size_t n = genes->n;
    for (size_t i = 0; i < n; i++)
        genes->basis[i] = 1 / sqrt((double)n);
    genes->rank = 1;
    for (size_t k = 0; k < forced.count; k++) {
        double *next = genes->basis + genes->rank * n;
        pl_moments moments = pl_column_moments(n, forced.column[k]);
        for (size_t i = 0; i < n; i++)
            next[i] = moments.sd > 0 ? (forced.column[k][i] - moments.mean) / moments.sd : 0;
        /* The second pass removes the rounding that the first leaves in a nearly collinear column. */
        if (pl_take_basis_out(genes, next, NULL))
            genes->rank += pl_take_basis_out(genes, next, NULL);
    }
}

typedef struct {
    const pl_genes *genes;
    const double *quantile;
    float untied_kurtosis;
    const pl_gene_set *sets;
    double *const *scores;
} scoring;

static double range_in_sds(size_t n, const double *two_valued) {
    size_t other = 1;
    while (two_valued[other] == two_valued[0])
        other++;
    return fabs(two_valued[other] - two_valued[0]) / pl_column_moments(n, two_valued).sd;
}

static pl_status score_piece(pl_context *context, void *data, size_t piece) {
    const scoring *work = data;
    const pl_genes *genes = work->genes;
    size_t n = genes->n, first = piece * pl_genes_per_piece(genes);
    pl_arena arena = {0};
    pl_ranker ranker = pl_ranker_open(&arena, n, work->quantile);
    double *x = PL_NEW(&arena, double, n);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t j = first; status == PL_OK && j < pl_smaller(first + pl_genes_per_piece(genes), genes->count); j++) {
        if (j + 1 < genes->count)
            pl_prefetch(genes->source.column[j + 1], pl_smaller(n, 512) * sizeof(double));
        size_t distinct = pl_rank_scores(&ranker, genes->source.column[j], x);
        if (distinct < n) {
            genes->shape[j] = pl_shape_of(n, x);
            genes->shape[j].kurtosis -= work->untied_kurtosis;
        }
        genes->step[j] = distinct == 2 ? range_in_sds(n, x) : 1;
        genes->testable[j] = distinct > 1 && pl_take_basis_out(genes, x, genes->taken + j * (genes->rank + 1));
        float *scores = genes->scores + j * n;
#pragma omp simd
        for (size_t i = 0; i < (genes->testable[j] ? n : 0); i++)
            scores[i] = (float)x[i];
    }
    pl_arena_free(&arena);
    return status;
}

pl_status pl_genes_prepare(pl_context *context, pl_arena *arena, size_t n, pl_columns columns, pl_columns forced,
                           pl_genes *genes) {
    if (n < forced.count + 4)
        return pl_fail(context, PL_BAD_INPUT, "%zu patients are too few for %zu forced-in terms", n, forced.count);
    const double **source = PL_NEW(arena, const double *, columns.count);
    *genes = (pl_genes){.n = n,
                        .count = columns.count,
                        .basis = PL_NEW(arena, double, n *(forced.count + 1)),
                        .scores = PL_NEW(arena, float, n *columns.count),
                        .testable = PL_NEW(arena, bool, columns.count),
                        .shape = PL_NEW(arena, pl_gene_shape, columns.count),
                        .taken = PL_NEW(arena, double, (forced.count + 2) * columns.count),
                        .step = PL_NEW(arena, double, columns.count),
                        .source = {columns.count, source}};
    scoring work = {.genes = genes, .quantile = pl_normal_quantiles(arena, n)};
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < columns.count; j++)
        source[j] = columns.column[j];
    build_basis(genes, forced);
    work.untied_kurtosis = pl_shape_of(n, work.quantile).kurtosis;
    return pl_parallel(context, pl_gene_pieces(genes), score_piece, &work);
}

PL_VECTORIZED void pl_restore_scores(const pl_genes *genes, size_t gene, double *x) {
    size_t n = genes->n;
    const double *taken = genes->taken + gene * (genes->rank + 1), length = taken[genes->rank];
    const float *scores = genes->scores + gene * n;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = length * scores[i];
    for (size_t k = 0; k < genes->rank; k++)
        cblas_daxpy((int)n, taken[k], genes->basis + k * n, 1, x, 1);
}

/* The genes are ranked anew, since the rounding in pl_restore_scores would break the ties of a set's score. */
static pl_status score_set(pl_context *context, void *data, size_t index) {
    const scoring *work = data;
    size_t n = work->genes->n;
    pl_gene_set set = work->sets[index];
    pl_arena arena = {0};
    pl_ranker ranker = pl_ranker_open(&arena, n, work->quantile);
    double *x = PL_NEW(&arena, double, n);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    memset(work->scores[index], 0, n * sizeof(double));
    for (size_t m = 0; status == PL_OK && m < set.count; m++) {
        pl_rank_scores(&ranker, work->genes->source.column[set.member[m]], x);
        cblas_daxpy((int)n, (set.weight ? set.weight[m] : 1) / (double)set.count, x, 1, work->scores[index], 1);
        status = m % 64 == 63 ? pl_progress(context, (double)m / (double)set.count) : PL_OK;
    }
    pl_arena_free(&arena);
    return status;
}

pl_status pl_set_scores(pl_context *context, const pl_genes *genes, size_t count, const pl_gene_set *sets,
                        double *const *scores) {
    pl_arena arena = {0};
    scoring work = {.genes = genes, .quantile = pl_normal_quantiles(&arena, genes->n), .sets = sets, .scores = scores};
    pl_status status = arena.failed ? pl_out_of_memory(context) : pl_parallel(context, count, score_set, &work);
    pl_arena_free(&arena);
    return status;
}
