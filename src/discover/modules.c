/* Modules grow around the hubs with the most close neighbours. Then, as in k-means, each gene joins the score that it
 * follows or opposes most closely, and each score becomes its members' signed mean. */
#include "plateau/modules.h"

#include "base/simd.h"
#include "base/sizes.h"
#include "base/sort.h"

#include <cblas.h>
#include <string.h>

enum { ROUNDS = 6, PIECE = 512 };

/* Two scores that correlate more closely than this are one module. */
static const float SAME_MODULE = 0.8f;

typedef struct {
    const pl_genes *genes;
    pl_module_search search;
    size_t count;   /* of centres */
    float *centres; /* n x count, each of length 1 */
    _Atomic size_t *neighbours;
    double *module, *correlation;
} clustering;

/* Counts each centre's close neighbours among some genes, and gives each of these its closest centre. */
PL_VECTORIZED static pl_status assign_piece(pl_context *context, void *data, size_t piece) {
    const clustering *c = data;
    size_t n = c->genes->n, first = piece * PIECE, length = pl_smaller(PIECE, c->genes->count - first);
    pl_arena arena = {0};
    float *r = PL_NEW(&arena, float, length * c->count), least = (float)c->search.least_correlation;
    if (!r)
        return pl_out_of_memory(context);
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)length, (int)c->count, (int)n, 1,
                c->genes->scores + first * n, (int)n, c->centres, (int)n, 0, r, (int)length);
    float best[PIECE] = {0};
    int closest[PIECE] = {0};
    for (size_t k = 0; k < c->count; k++) {
        int close = 0;
#pragma omp simd reduction(+ : close)
        for (size_t j = 0; j < length; j++) {
            float value = r[k * length + j];
            bool is_close = fabsf(value) >= least, is_best = is_close & (fabsf(value) > fabsf(best[j]));
            close += is_close;
            closest[j] = is_best ? (int)k + 1 : closest[j];
            best[j] = is_best ? value : best[j];
        }
        c->neighbours[k] += (size_t)close;
    }
    for (size_t j = 0; j < length; j++)
        c->module[first + j] = closest[j], c->correlation[first + j] = best[j];
    pl_arena_free(&arena);
    return PL_OK;
}

static pl_status assign(pl_context *context, clustering *c) {
    for (size_t k = 0; k < c->count; k++)
        c->neighbours[k] = 0;
    return pl_parallel(context, c->count > 0 ? (c->genes->count + PIECE - 1) / PIECE : 0, assign_piece, c);
}

/* Keeps the centres with enough genes, the largest first, unless one is too like a larger. Keys are minus the sizes. */
static void keep_distinct(clustering *c, const float *offered, pl_keyed *sizes, size_t fewest, float closest) {
    size_t n = c->genes->n, count = c->count;
    pl_sort_keyed(count, sizes);
    c->count = 0;
    for (size_t k = 0; k < count && c->count < c->search.most && -sizes[k].key >= (double)fewest; k++) {
        const float *centre = offered + sizes[k].index * n;
        bool is_new = true;
        for (size_t kept = 0; is_new && kept < c->count; kept++)
            is_new = fabsf(cblas_sdot((int)n, centre, 1, c->centres + kept * n, 1)) < closest;
        if (is_new)
            memcpy(c->centres + c->count++ * n, centre, n * sizeof *centre);
    }
}

static void recentre(clustering *c, float *sums, pl_keyed *sizes, size_t fewest) {
    size_t n = c->genes->n;
    memset(sums, 0, n * c->count * sizeof *sums);
    for (size_t k = 0; k < c->count; k++)
        sizes[k] = (pl_keyed){0, k};
    for (size_t j = 0; j < c->genes->count; j++)
        if (c->module[j] > 0) {
            size_t k = (size_t)c->module[j] - 1;
            cblas_saxpy((int)n, c->correlation[j] > 0 ? 1 : -1, c->genes->scores + j * n, 1, sums + k * n, 1);
            sizes[k].key--;
        }
    for (size_t k = 0; k < c->count; k++)
        if (sizes[k].key < 0)
            cblas_sscal((int)n, 1 / cblas_snrm2((int)n, sums + k * n, 1), sums + k * n, 1);
    keep_distinct(c, sums, sizes, fewest, SAME_MODULE);
}

pl_status pl_find_modules(pl_context *context, const pl_genes *genes, pl_module_search search, double *module,
                          double *correlation) {
    size_t n = genes->n, hubs = search.hub_count;
    pl_arena arena = {0};
    clustering c = {.genes = genes,
                    .search = search,
                    .count = hubs,
                    .centres = PL_NEW(&arena, float, n *hubs),
                    .neighbours = PL_NEW(&arena, _Atomic size_t, hubs),
                    .module = module,
                    .correlation = correlation};
    float *spare = PL_NEW(&arena, float, n *hubs);
    pl_keyed *sizes = PL_NEW(&arena, pl_keyed, hubs);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t k = 0; status == PL_OK && k < hubs; k++)
        memcpy(c.centres + k * n, genes->scores + search.hubs[k] * n, n * sizeof *c.centres);

    /* Two genes that each follow a score with correlation r have r^2 with one another. */
    c.search.least_correlation = fmax(pow(search.least_correlation, 2), fmin(4.5 / sqrt((double)n), 0.9));
    status = status == PL_OK ? assign(context, &c) : status;
    if (status == PL_OK) {
        for (size_t k = 0; k < hubs; k++)
            sizes[k] = (pl_keyed){-(double)c.neighbours[k], k};
        keep_distinct(&c, memcpy(spare, c.centres, n * hubs * sizeof *spare), sizes, 3,
                      (float)search.least_correlation);
    }
    for (int round = 0; status == PL_OK && round <= ROUNDS; round++) {
        status = assign(context, &c);
        c.search = search;
        if (status == PL_OK && round < ROUNDS && c.count > 0)
            recentre(&c, spare, sizes, round < 2 ? 3 : search.fewest);
    }
    for (size_t j = 0; c.count == 0 && j < genes->count; j++)
        module[j] = correlation[j] = 0;
    pl_arena_free(&arena);
    return status;
}
