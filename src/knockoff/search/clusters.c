#include "knockoff/search/clusters.h"

#include "knockoff/search/neighbours.h"

#include <cblas.h>

/* Disjoint sets. A root's column of `sums` is the sum of its members, with signs aligned. */
typedef struct {
    pl_floats sums;
    size_t *parent, *size;
} forest;

static size_t root_of(const forest *sets, size_t j) {
    while (sets->parent[j] != j)
        j = sets->parent[j] = sets->parent[sets->parent[j]];
    return j;
}

/* Returns whether to go on with weaker pairs. */
static bool try_joining(const forest *sets, pl_cluster_rule rule, double squares, size_t j, size_t k) {
    size_t a = root_of(sets, j), b = root_of(sets, k);
    if (a == b)
        return true;
    if (sets->size[a] + sets->size[b] > rule.largest)
        return rule.linkage != PL_SINGLE_LINKAGE;
    if (rule.linkage == PL_AVERAGE_LINKAGE) {
        double mean = pl_floats_dot(&sets->sums, a, b) / (squares * (double)(sets->size[a] * sets->size[b]));
        if (fabs(mean) < rule.correlation)
            return true;
        cblas_saxpy((int)sets->sums.n, mean > 0 ? 1 : -1, pl_floats_column(&sets->sums, b), 1,
                    pl_floats_column(&sets->sums, a), 1);
    }
    sets->parent[b] = a;
    sets->size[a] += sets->size[b];
    return true;
}

static pl_status join_neighbours(pl_context *context, pl_arena *scratch, const pl_layout *layout, pl_cluster_rule rule,
                                 const forest *sets) {
    size_t p = layout->p, count = 0;
    pl_neighbours *neighbours = PL_NEW(scratch, pl_neighbours, p);
    pl_keyed *pairs = PL_NEW(scratch, pl_keyed, p * PL_NEIGHBOURS);
    if (scratch->failed)
        return pl_out_of_memory(context);
    pl_status status = pl_find_close_neighbours(context, &sets->sums, rule.correlation, neighbours);
    for (size_t j = 0; status == PL_OK && j < p; j++)
        for (size_t k = 0; k < neighbours[j].count; k++)
            if (neighbours[j].strength[k] + PL_STRENGTH_ERROR >= rule.correlation)
                pairs[count++] = (pl_keyed){-neighbours[j].strength[k], j * PL_NEIGHBOURS + k};
    pl_sort_keyed(count, pairs);
    for (size_t i = 0; i < count; i++) {
        size_t j = pairs[i].index / PL_NEIGHBOURS, k = neighbours[j].index[pairs[i].index % PL_NEIGHBOURS];
        if (!try_joining(sets, rule, (double)(layout->n - layout->rank), j, k))
            break;
    }
    return status;
}

/* A root's size turns into the offset of its next member. */
static void list_members(const forest *sets, size_t p, pl_clusters *clusters) {
    for (size_t j = 0; j < p; j++)
        if (sets->parent[j] == j) {
            size_t first = clusters->first[clusters->count++];
            clusters->first[clusters->count] = first + sets->size[j];
            sets->size[j] = first;
        }
    for (size_t j = 0; j < p; j++)
        clusters->member[sets->size[root_of(sets, j)]++] = j;
}

pl_status pl_cluster_columns(pl_context *context, pl_arena *arena, const pl_layout *layout, pl_cluster_rule rule,
                             pl_clusters *clusters) {
    size_t p = layout->p;
    *clusters = (pl_clusters){0, PL_NEW(arena, size_t, p + 1), PL_NEW(arena, size_t, p)};
    pl_arena scratch = {0};
    forest sets = {.parent = PL_NEW(&scratch, size_t, p), .size = PL_NEW(&scratch, size_t, p)};
    pl_status status = arena->failed || scratch.failed ? pl_out_of_memory(context)
                                                       : pl_layout_floats(context, &scratch, layout, &sets.sums);
    for (size_t j = 0; status == PL_OK && j < p; j++) {
        sets.parent[j] = j;
        sets.size[j] = 1;
    }
    if (status == PL_OK)
        status = join_neighbours(context, &scratch, layout, rule, &sets);
    if (status == PL_OK)
        list_members(&sets, p, clusters);
    pl_arena_free(&scratch);
    return status;
}
