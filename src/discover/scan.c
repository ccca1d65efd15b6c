#include "base/simd.h"
#include "base/sizes.h"
#include "discover/basis.h"
#include "discover/ranks.h"
#include "discover/saddlepoint.h"

#include <string.h>

typedef struct {
    bool varies;
    double *unit; /* the residual with the basis taken out, of length 1 */
    pl_gene_shape shape;
    double excess; /* the share of the noise in its square that a normal residual would not have */
} contrast;

typedef struct {
    const pl_genes *genes;
    size_t count;
    const pl_score_test *tests;
    contrast *contrasts;
    float *residuals; /* n x count */
    /* n x 2 count: each residual's square as expected, then as seen. The product of either with a gene's squared scores
     * estimates the score's variance, even where the spreads of both gene and residual follow a forced-in variable. */
    float *squares;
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

static bool prepare_contrast(pl_arena *arena, const scanning *work, size_t index) {
    const pl_genes *genes = work->genes;
    const pl_score_test *test = &work->tests[index];
    size_t n = genes->n;
    contrast *c = &work->contrasts[index];
    c->unit = PL_NEW(arena, double, n);
    double *fitted = PL_NEW(arena, double, n), *spread = PL_NEW(arena, double, n), *e = c->unit;
    if (arena->failed)
        return false;
    memcpy(e, test->residual, n * sizeof *e);
    c->varies = pl_take_basis_out(genes, e, NULL);
    c->shape = pl_shape_of(n, e);
    for (size_t k = 0; k < genes->rank; k++)
        add_fit(n, genes->basis + k * n, e, fitted);
    if (test->spread && pl_take_basis_out(genes, memcpy(spread, test->spread, n * sizeof *spread), NULL))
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
        work->residuals[index * n + i] = (float)e[i];
        work->squares[2 * index * n + i] = (float)(fitted[i] / expected_sum);
        work->squares[(2 * index + 1) * n + i] = (float)(e[i] * e[i] / seen_sum);
    }
    return true;
}

typedef struct {
    double score, expected, seen;
} products;

PL_VECTORIZED static void square_each(size_t count, const float *x, float *squared) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        squared[i] = x[i] * x[i];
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

static void test_gene(const scanning *work, tails *t, size_t j, size_t k, products sums) {
    const pl_genes *genes = work->genes;
    const contrast *c = &work->contrasts[k];
    double deviate = genes->testable[j] ? 0 : NAN, square = deviate;
    if (genes->testable[j] && c->varies) {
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
    const pl_genes *genes = work->genes;
    size_t first = piece * pl_genes_per_piece(genes), tests = work->count;
    size_t length = pl_smaller(pl_genes_per_piece(genes), genes->count - first);
    int n = (int)genes->n, width = (int)tests;
    tails t = {0};
    const float *x = genes->scores + first * genes->n;
    float *squared = PL_NEW(&t.arena, float, length * genes->n), *score = PL_NEW(&t.arena, float, length *tests);
    float *variance = PL_NEW(&t.arena, float, 2 * length * tests);
    if (!t.arena.failed && tests > 0) {
        square_each(length * genes->n, x, squared);
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, (int)length, n, 1, work->residuals, n, x, n, 0,
                    score, width);
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, 2 * width, (int)length, n, 1, work->squares, n, squared, n,
                    0, variance, 2 * width);
        for (size_t at = 0; at < length * tests; at++)
            test_gene(work, &t, first + at / tests, at % tests,
                      (products){score[at], variance[2 * at], variance[2 * at + 1]});
    }
    pl_status status = t.arena.failed ? pl_out_of_memory(context) : PL_OK;
    pl_arena_free(&t.arena);
    return status;
}

pl_status pl_scan(pl_context *context, const pl_genes *genes, size_t count, const pl_score_test *tests) {
    pl_arena arena = {0};
    scanning work = {.genes = genes,
                     .count = count,
                     .tests = tests,
                     .contrasts = PL_NEW(&arena, contrast, count),
                     .residuals = PL_NEW(&arena, float, genes->n *count),
                     .squares = PL_NEW(&arena, float, 2 * genes->n * count),
                     .quantile = pl_normal_quantiles(&arena, genes->n)};
    bool ready = !arena.failed;
    for (size_t k = 0; ready && k < count; k++)
        ready = prepare_contrast(&arena, &work, k);
    pl_status status =
        ready ? pl_parallel(context, pl_gene_pieces(genes), scan_piece, &work) : pl_out_of_memory(context);
    pl_arena_free(&arena);
    return status;
}
