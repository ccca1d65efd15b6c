/* Leading principal components by subspace iteration, in time linear in genes and patients. */
#include "plateau/modules.h"

#include "base/sizes.h"
#include "plateau/random.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

enum { ROUNDS = 6, SPARE_DIRECTIONS = 11 };

pl_status pl_leading_components(pl_context *context, const pl_genes *genes, size_t count, double *const *components,
                                double *share) {
    size_t width = pl_smaller(count + SPARE_DIRECTIONS, pl_smaller(genes->n, genes->count)), testable = 0;
    if (count > width)
        return pl_fail(context, PL_BAD_INPUT, "there are fewer than %zu components", count);
    int n = (int)genes->n, p = (int)genes->count, k = (int)width, room = 5 * (n + k) + 64 * k;
    pl_arena arena = {0};
    float *loadings = PL_NEW(&arena, float, genes->count *width), *scores = PL_NEW(&arena, float, genes->n *width);
    float *singular = PL_NEW(&arena, float, width), *work = PL_NEW(&arena, float, (size_t)room);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    pl_rng rng;
    pl_rng_open(&rng, 0, 0); /* only a start, which the iteration forgets */
    for (size_t j = 0; status == PL_OK && j < genes->count * width; j++)
        loadings[j] = (float)(pl_uniform(&rng) - 0.5);
    for (int round = 0; status == PL_OK && count > 0 && round <= ROUNDS; round++) {
        if (round > 0)
            cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, p, k, n, 1, genes->scores, n, scores, n, 0, loadings,
                        p);
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, k, p, 1, genes->scores, n, loadings, p, 0, scores, n);
        status =
            LAPACKE_sgesvd_work(LAPACK_COL_MAJOR, 'O', 'N', n, k, scores, n, singular, NULL, 1, NULL, 1, work, room)
                ? pl_fail(context, PL_NUMERICAL, "the genes' principal components were not found")
                : pl_progress(context, (double)round / ROUNDS);
    }
    for (size_t j = 0; j < genes->count; j++)
        testable += genes->testable[j];
    for (size_t c = 0; status == PL_OK && c < count; c++) {
        share[c] = singular[c] / (double)testable;
        for (size_t i = 0; i < genes->n; i++)
            components[c][i] = scores[c * genes->n + i] * sqrt((double)n);
    }
    pl_arena_free(&arena);
    return status;
}
