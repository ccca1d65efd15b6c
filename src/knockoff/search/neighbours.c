#include "knockoff/search/neighbours.h"

#include "base/simd.h"
#include "knockoff/search/tiles.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum {
    LARGEST_LEVEL = 63,
    QUERIES_PER_TASK = 64 * PL_QUERIES, /* they stay in the second-level cache while the panels stream past */
    CHANCE_HITS = 50,                   /* unrelated columns that may pass the screen, for each column */
    FEWEST_TASKS = 16,
    MOST_COLUMNS_IN_FULL = 50000,
    FEWEST_SCREENED_ROWS = 128,
    MOST_ROWS = 1 << 17 /* more would overflow the sums, and tell no more about who the neighbours are */
};

typedef struct {
    const pl_floats *matrix;
    size_t n, stride, quads;
    int8_t *level;        /* the columns, rounded */
    uint8_t *panels;      /* their screened rows again, as the kernel wants them */
    int32_t *sum;         /* of the screened levels */
    float *weight;        /* 1 / length of a rounded column, or 0 */
    float *screen_weight; /* the same for its screened rows */
    float chance;         /* the screened correlation that unrelated columns seldom reach */
    float margin;         /* how far a screened correlation may fall short of the full one; 0 if they are the same */
    pl_tile_kernel kernel;
    size_t offered;         /* the first columns, which may be neighbours */
    const size_t *group_of; /* NULL, or for each of those a column whose neighbour it may not be */
    pl_neighbours *neighbours;
} search;

size_t pl_screening_rows(size_t n, size_t p) {
    if (p <= MOST_COLUMNS_IN_FULL)
        return n;
    size_t rows = pl_round_up(n * MOST_COLUMNS_IN_FULL / p, PL_QUAD);
    return pl_smaller(n, rows > FEWEST_SCREENED_ROWS ? rows : FEWEST_SCREENED_ROWS);
}

PL_INLINE float inverse_length(int32_t squares) {
    return squares > 0 ? 1 / sqrtf((float)squares) : 0;
}

PL_INLINE void round_column(size_t n, const float *x, int8_t *level) {
    float largest = 1e-20f;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++)
        largest = fabsf(x[i]) > largest ? fabsf(x[i]) : largest;
    float factor = LARGEST_LEVEL / largest;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        level[i] = (int8_t)((int32_t)(x[i] * factor + (PL_PANEL_BIAS + 0.5f)) - PL_PANEL_BIAS);
}

PL_VECTORIZED static pl_status round_columns(const pl_range *range, const void *data) {
    const search *job = data;
    size_t screened = job->quads * PL_QUAD;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        int8_t *level = job->level + j * job->stride;
        round_column(job->n, pl_floats_column(job->matrix, j), level);
        int32_t sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
        for (size_t i = 0; i < screened; i++) {
            sum += level[i];
            squares += level[i] * level[i];
        }
        job->sum[j] = sum;
        job->screen_weight[j] = inverse_length(squares);
        job->weight[j] = inverse_length(job->kernel.dot(job->stride, level, level));
        uint8_t *slot = job->panels + (j / PL_PANEL * PL_PANEL * job->quads + j % PL_PANEL) * PL_QUAD;
        for (size_t quad = 0; quad < job->quads; quad++, slot += PL_PANEL * PL_QUAD, level += PL_QUAD)
            for (size_t i = 0; i < PL_QUAD; i++)
                slot[i] = (uint8_t)(level[i] + PL_PANEL_BIAS);
    }
    return PL_OK;
}

/* Inserts without a branch, since where an entry belongs cannot be predicted. Unused entries have strength zero. */
PL_INLINE void offer(pl_neighbours *list, uint32_t index, float strength) {
    if (strength <= list->strength[PL_NEIGHBOURS - 1])
        return;
    float strength_before[PL_NEIGHBOURS] = {INFINITY};
    uint32_t index_before[PL_NEIGHBOURS] = {0};
    memcpy(strength_before + 1, list->strength, (PL_NEIGHBOURS - 1) * sizeof(float));
    memcpy(index_before + 1, list->index, (PL_NEIGHBOURS - 1) * sizeof(uint32_t));
#pragma omp simd simdlen(8)
    for (size_t k = 0; k < PL_NEIGHBOURS; k++) {
        float own = list->strength[k], before = strength_before[k];
        uint32_t own_index = list->index[k], before_index = index_before[k];
        list->index[k] = own >= strength ? own_index : before >= strength ? index : before_index;
        list->strength[k] = own >= strength ? own : before >= strength ? strength : before;
    }
    list->count += list->count < PL_NEIGHBOURS;
}

/* What a tile's weighted dot product must reach to matter to column j. */
PL_INLINE float limit_for(const search *job, size_t j) {
    if (j >= job->matrix->p || job->screen_weight[j] == 0)
        return INFINITY;
    float needed = job->neighbours[j].strength[PL_NEIGHBOURS - 1] - job->margin;
    return (needed > job->chance ? needed : job->chance) / job->screen_weight[j];
}

PL_INLINE void examine_hits(const search *job, size_t j, size_t panel, uint64_t hits, const float *size) {
    for (; hits; hits &= hits - 1) {
        size_t k = panel + (size_t)__builtin_ctzll(hits);
        if (k >= pl_smaller(j, job->offered))
            return;
        if (job->group_of && job->group_of[k] == j)
            continue;
        const int8_t *a = job->level + j * job->stride, *b = job->level + k * job->stride;
        float full =
            job->margin > 0 ? fabsf((float)job->kernel.dot(job->stride, a, b)) * job->weight[k] : size[k - panel];
        offer(&job->neighbours[j], (uint32_t)k, full * job->weight[j]);
    }
}

/* The ranges run from the last columns, which have the most to search, so that the threads finish together. */
PL_VECTORIZED static pl_status search_range(const pl_range *range, const void *data) {
    const search *job = data;
    size_t end = pl_round_up(job->matrix->p, PL_QUERIES) - range->first, first = end - range->count;
    float limit[QUERIES_PER_TASK];
    for (size_t j = first; j < end; j++)
        limit[j - first] = limit_for(job, j);
    size_t searched = pl_smaller(end, job->offered);
    for (size_t panel = 0; panel < searched; panel += PL_PANEL) {
        pl_tile tile = {.quads = job->quads,
                        .panel = job->panels + panel * job->quads * PL_QUAD,
                        .weight = job->screen_weight + panel,
                        .stride = job->stride};
        for (size_t j = first; j < end; j += PL_QUERIES) {
            if (j + PL_QUERIES <= panel)
                continue;
            pl_tile_result found;
            tile.query = job->level + j * job->stride;
            tile.sum = job->sum + j;
            tile.limit = limit + (j - first);
            job->kernel.tile(&tile, &found);
            for (size_t q = 0; q < PL_QUERIES; q++)
                if (found.hits[q]) {
                    examine_hits(job, j + q, panel, found.hits[q], found.size[q]);
                    limit[j + q - first] = limit_for(job, j + q);
                }
        }
        if (panel % (64 * PL_PANEL) == 0 && pl_progress(range->context, (double)panel / (double)searched) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

/* The job has its matrix, lists and offer, and any correlation that the screen is to ask for besides. */
static pl_status find(pl_context *context, search job, size_t screened) {
    const pl_floats *matrix = job.matrix;
    size_t p = matrix->p, padded = p + PL_PANEL, n = pl_smaller(matrix->n, MOST_ROWS);
    screened = pl_smaller(screened, n);
    float spread = 1 / sqrtf((float)screened);
    pl_tile_kernel kernel[PL_MOST_TILE_KERNELS];
    pl_tile_kernels(kernel);
    pl_arena scratch = {0};
    job.n = n;
    job.stride = pl_round_up(n, 64);
    job.quads = pl_round_up(screened, PL_QUAD) / PL_QUAD;
    if (p > CHANCE_HITS)
        job.chance = fmaxf(job.chance, spread * (float)gsl_cdf_ugaussian_Qinv(CHANCE_HITS / 2. / (double)p));
    job.margin = screened < n ? spread : 0;
    job.kernel = kernel[0];
    job.level = PL_NEW(&scratch, int8_t, padded * job.stride);
    job.panels = PL_NEW(&scratch, uint8_t, padded * job.quads * PL_QUAD);
    job.sum = PL_NEW(&scratch, int32_t, padded);
    job.weight = PL_NEW(&scratch, float, padded);
    job.screen_weight = PL_NEW(&scratch, float, padded);
    pl_stage stage = {.job = context};
    pl_context *rounding = pl_stage_until(&stage, 0.05);
    pl_status status =
        scratch.failed ? pl_out_of_memory(rounding) : pl_for_ranges(rounding, p, 8 * PL_PANEL, round_columns, &job);
    size_t width = pl_smaller(QUERIES_PER_TASK, pl_round_up(p / FEWEST_TASKS + 1, PL_QUERIES));
    if (status == PL_OK)
        status = pl_for_ranges(pl_stage_until(&stage, 1), pl_round_up(p, PL_QUERIES), width, search_range, &job);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}

pl_status pl_find_neighbours(pl_context *context, const pl_floats *matrix, size_t screened, pl_neighbours *neighbours) {
    return find(context, (search){.matrix = matrix, .offered = matrix->p, .neighbours = neighbours}, screened);
}

pl_status pl_find_close_neighbours(pl_context *context, const pl_floats *matrix, double correlation,
                                   pl_neighbours *neighbours) {
    enum { MANY_COLUMNS = 2048 };
    static const double CLOSE = 0.5;
    search job = {.matrix = matrix, .offered = matrix->p, .neighbours = neighbours};
    if (correlation < CLOSE || matrix->p < MANY_COLUMNS)
        return find(context, job, pl_screening_rows(matrix->n, matrix->p));
    /* Half the rows and half the allowance miss one pair in 40 at the limit itself, and almost none well above it. */
    size_t halved = matrix->p > MOST_COLUMNS_IN_FULL, rows = FEWEST_SCREENED_ROWS >> halved;
    double standard_errors = halved ? 2 : 4;
    job.chance = (float)tanh(atanh(fmin(correlation, 0.99)) - standard_errors / sqrt((double)rows));
    return find(context, job, rows);
}

PL_VECTORIZED pl_status pl_find_regressors(pl_context *context, const pl_floats *matrix, size_t offered,
                                           const size_t *group_of, pl_neighbours *neighbours) {
    search job = {.matrix = matrix, .offered = offered, .group_of = group_of, .neighbours = neighbours};
    pl_status status = find(context, job, pl_screening_rows(matrix->n, offered));
    /* A column's list is still its own when its turn comes, since only later columns add to it. */
    for (size_t j = 0; status == PL_OK && j < offered; j++)
        for (size_t k = 0; k < neighbours[j].count; k++)
            offer(&neighbours[neighbours[j].index[k]], (uint32_t)j, neighbours[j].strength[k]);
    return status;
}
