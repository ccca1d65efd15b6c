/* Columns that are multiples of each other have the same standardized residual up to sign, and so the same products
 * with random vectors. Sorting by one such product brings them together, and a second rules out coincidences. */
#include "knockoff/layout.h"
#include "plateau/random.h"

static const double TOLERANCE = 1e-8;

typedef struct {
    const pl_layout *layout;
    const double *probe; /* n x 2, in the data's row order, and orthogonal to the basis */
    pl_keyed *first;
    double *second;
} fingerprints;

static pl_status take_fingerprints(const pl_range *range, const void *data) {
    const fingerprints *job = data;
    const pl_layout *layout = job->layout;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        const double *x = layout->column[j], *probe = job->probe;
        double first = 0, second = 0;
#pragma omp simd reduction(+ : first, second)
        for (size_t i = 0; i < layout->n; i++) {
            first += (x[i] - x[0]) * probe[i];
            second += (x[i] - x[0]) * probe[layout->n + i];
        }
        job->first[j] = (pl_keyed){fabs(first) / layout->scale[j], j};
        job->second[j] = fabs(second) / layout->scale[j];
    }
    return PL_OK;
}

static double *make_probes(pl_arena *scratch, const pl_layout *layout) {
    size_t n = layout->n;
    double *noise = PL_NEW(scratch, double, 2 * n), *probe = PL_NEW(scratch, double, 2 * n);
    pl_rng rng;
    pl_rng_open(&rng, 0, 0);
    for (size_t i = 0; noise && i < 2 * n; i++)
        noise[i] = pl_normal(&rng) / sqrt((double)n);
    if (scratch->failed || !pl_layout_project(layout, scratch, 2, noise))
        return NULL;
    for (size_t i = 0; i < 2 * n; i++)
        probe[i / n * n + layout->row[i % n]] = noise[i];
    return probe;
}

pl_status pl_mark_duplicates(pl_context *context, const pl_layout *layout, bool *duplicate) {
    size_t p = layout->p;
    pl_arena scratch = {0};
    fingerprints job = {layout, make_probes(&scratch, layout), PL_NEW(&scratch, pl_keyed, p),
                        PL_NEW(&scratch, double, p)};
    pl_status status = scratch.failed ? pl_out_of_memory(context)
                                      : pl_for_ranges(context, p, 16 * PL_RANGE_WIDTH, take_fingerprints, &job);
    if (status == PL_OK)
        pl_sort_keyed(p, job.first);
    for (size_t a = 0; status == PL_OK && a < p; a++)
        for (size_t b = a + 1; b < p && job.first[b].key - job.first[a].key < TOLERANCE; b++) {
            size_t j = job.first[a].index, k = job.first[b].index;
            if (fabs(job.second[j] - job.second[k]) < TOLERANCE) {
                duplicate[layout->position[j]] = duplicate[layout->position[k]] = true;
                break;
            }
        }
    pl_arena_free(&scratch);
    return status;
}
