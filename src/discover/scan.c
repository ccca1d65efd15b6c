#include "base/simd.h"
#include "base/sizes.h"
#include "discover/basis.h"
#include "discover/ranks.h"
#include "discover/saddlepoint.h"

#include <string.h>

/* A residual, ready for products with the genes' scores. */
typedef struct {
    bool varies;
    double *unit;    /* of length 1, with the basis taken out */
    float *residual; /* the same */
    /* Its square as expected and as seen. The product of either with a gene's squared scores estimates the score's
     * variance, which is right even where the spreads of both gene and residual follow a forced-in variable. */
    float *expected, *seen;
    pl_gene_shape shape;
    double excess; /* the share of the noise in `seen` that a normal residual would not have */
} contrast;

typedef struct {
    const pl_genes *genes;
    size_t count;
    const pl_score_test *tests;
    contrast *contrasts;
    const double *quantile;
} scanning;

/* No patient is taken to have less than this share of the mean variance, where a linear fit says so. */
static const double LEAST_VARIANCE = 0.05;

/* Adds to `fitted` what a direction of length 1 explains of the squared residual. */
static void add_fit(size_t n, const double *direction, const double *unit, double *fitted) {
    double slope = 0;
    for (size_t i = 0; i < n; i++)
        slope += direction[i] * unit[i] * unit[i];
    cblas_daxpy((int)n, slope, direction, 1, fitted, 1);
}

static bool prepare_contrast(pl_arena *arena, const pl_genes *genes, const pl_score_test *test, contrast *c) {
    size_t n = genes->n;
    *c = (contrast){.unit = PL_NEW(arena, double, n),
                    .residual = PL_NEW(arena, float, n),
                    .expected = PL_NEW(arena, float, n),
                    .seen = PL_NEW(arena, float, n)};
    double *fitted = PL_NEW(arena, double, n), *spread = PL_NEW(arena, double, n), *e = c->unit;
    if (arena->failed)
        return false;
    memcpy(e, test->residual, n * sizeof *e);
    c->varies = pl_take_basis_out(genes, e);
    c->shape = pl_shape_of(n, e);
    for (size_t k = 0; k < genes->rank; k++)
        add_fit(n, genes->basis + k * n, e, fitted);
    if (test->spread && pl_take_basis_out(genes, memcpy(spread, test->spread, n * sizeof *spread)))
        add_fit(n, spread, e, fitted);

    double expected_sum = 0, seen_sum = 0, noise = 0;
    for (size_t i = 0; i < n; i++) {
        double kept = 1; /* of a gene's variance in this row, once the basis is out */
        for (size_t k = 0; k < genes->rank; k++)
            kept -= genes->basis[k * n + i] * genes->basis[k * n + i];
        fitted[i] = fmax(fitted[i], LEAST_VARIANCE / (double)n);
        expected_sum += kept * fitted[i];
        seen_sum += kept * e[i] * e[i];
        noise += (double)n * pow(e[i] * e[i] - fitted[i], 2);
    }
    c->excess = 1 - sqrt(2 / fmax(noise, 2));
    for (size_t i = 0; c->varies && i < n; i++) {
        c->residual[i] = (float)e[i];
        c->expected[i] = (float)(fitted[i] / expected_sum);
        c->seen[i] = (float)(e[i] * e[i] / seen_sum);
    }
    return true;
}

typedef struct {
    double score, expected, seen;
} products;

PL_VECTORIZED static products products_with(size_t n, const float *x, const contrast *c) {
    float score = 0, expected = 0, seen = 0;
#pragma omp simd reduction(+ : score, expected, seen)
    for (size_t i = 0; i < n; i++) {
        score += x[i] * c->residual[i];
        expected += x[i] * x[i] * c->expected[i];
        seen += x[i] * x[i] * c->seen[i];
    }
    return (products){score, expected, seen};
}

/* Normal scores lie almost evenly on a sphere, so the score has Student's law. This is Wallace's deviate for it. */
static double student_deviate(double z, double dimensions) {
    return copysign(sqrt(-(dimensions - 1.5) * log1p(-fmin(z * z / dimensions, 0.999))), z);
}

/* Whether the first terms of Edgeworth's series would move a p-value below about 0.1 by over 5%. */
static bool ties_matter(size_t n, pl_gene_shape gene, pl_gene_shape residual, double z) {
    double size = fabs(z), third = fabs((double)gene.skewness * residual.skewness) / sqrt((double)n);
    double fourth = fabs((double)gene.kurtosis * residual.kurtosis) / (double)n;
    return size > 1.6 && size * size * size * (third / 6 + fourth * size / 24) > 0.05;
}

/* What only genes with many ties need. */
typedef struct {
    pl_arena arena;
    pl_ranker ranker;
    double *scores;
    pl_saddlepoint *saddle;
    size_t gene; /* for which the saddlepoint is prepared, counted from 1 */
} tails;

static bool turn_to(tails *t, const scanning *work, size_t j) {
    const pl_genes *genes = work->genes;
    if (!t->saddle) {
        t->ranker = pl_ranker_open(&t->arena, genes->n, work->quantile);
        t->scores = PL_NEW(&t->arena, double, genes->n);
        t->saddle = pl_saddlepoint_open(&t->arena, genes);
    }
    if (!t->arena.failed && t->gene != j + 1) {
        pl_rank_scores(&t->ranker, genes->source.column[j], t->scores);
        pl_saddlepoint_prepare(t->saddle, t->scores);
        t->gene = j + 1;
    }
    return !t->arena.failed;
}

static void test_gene(const scanning *work, tails *t, size_t j, size_t k) {
    const pl_genes *genes = work->genes;
    const contrast *c = &work->contrasts[k];
    double deviate = genes->testable[j] ? 0 : NAN, square = deviate;
    if (genes->testable[j] && c->varies) {
        products sums = products_with(genes->n, genes->scores + j * genes->n, c);
        double z = sums.score / sqrt(sums.expected);
        deviate = student_deviate(z, (double)(genes->n - genes->rank));
        /* A patient who is extreme in both outcome and many genes would lift a whole set. */
        square = z * z - c->excess * (sums.seen / sums.expected - 1);
        if (ties_matter(genes->n, genes->shape[j], c->shape, z) && turn_to(t, work, j)) {
            double exact = pl_saddlepoint_deviate(t->saddle, c->unit);
            /* The saddlepoint knows nothing of `spread`. */
            deviate = work->tests[k].spread && fabs(deviate) < fabs(exact) ? deviate : exact;
            square = fmin(square, deviate * deviate);
        }
    }
    work->tests[k].z[j] = deviate;
    work->tests[k].square[j] = square;
}

static pl_status scan_piece(pl_context *context, void *data, size_t piece) {
    const scanning *work = data;
    size_t length = pl_genes_per_piece(work->genes), first = piece * length;
    tails t = {0};
    for (size_t j = first; j < pl_smaller(first + length, work->genes->count); j++)
        for (size_t k = 0; k < work->count; k++)
            test_gene(work, &t, j, k);
    pl_status status = t.arena.failed ? pl_out_of_memory(context) : PL_OK;
    pl_arena_free(&t.arena);
    return status;
}

pl_status pl_scan(pl_context *context, const pl_genes *genes, size_t count, const pl_score_test *tests) {
    pl_arena arena = {0};
    scanning work = {genes, count, tests, PL_NEW(&arena, contrast, count), pl_normal_quantiles(&arena, genes->n)};
    bool ready = !arena.failed;
    for (size_t k = 0; ready && k < count; k++)
        ready = prepare_contrast(&arena, genes, &tests[k], &work.contrasts[k]);
    pl_status status =
        ready ? pl_parallel(context, pl_gene_pieces(genes), scan_piece, &work) : pl_out_of_memory(context);
    pl_arena_free(&arena);
    return status;
}
