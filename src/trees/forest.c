/* Each tree takes one Newton step from the model of the forced-in columns, on its own draw of the rows. */
#include "trees/coding.h"
#include "trees/grower.h"

#include <string.h>

enum { RUNS = 4 };

/* As many distinct rows as a bootstrap sample has. */
static const double ROW_SHARE = 0.632;

static size_t trees_in(const pl_grower *g, size_t run) {
    return (g->settings->trees + run) / RUNS;
}

static void open_draws(const pl_grower *g, size_t booster, pl_rng *rng) {
    pl_rng_open(rng, g->settings->seed, booster);
}

static pl_status grow_run(pl_context *context, void *data, size_t b) {
    const pl_grower *g = data;
    const pl_tree_part *part = &g->part[b % PL_PARTS];
    pl_arena arena = {0};
    bool *drawn = PL_NEW(&arena, bool, g->n);
    float *gradient = PL_NEW(&arena, float, g->n), *hessian = PL_NEW(&arena, float, g->n);
    pl_status status = arena.failed ? pl_out_of_memory(context) : PL_OK;
    pl_rng rng;
    open_draws(g, b, &rng);
    pl_xgboost_threads(&g->library, 1);
    size_t count = part->matrix ? trees_in(g, b / PL_PARTS) : 0;
    for (size_t tree = 0; tree < count && status == PL_OK; tree++) {
        pl_draw_rows(&rng, g->n, ROW_SHARE, drawn);
        for (size_t i = 0; i < g->n; i++) {
            gradient[i] = (float)(part->overlap * g->part[1 - b % PL_PARTS].residual[i] - part->residual[i]);
            hessian[i] = drawn[i] ? (float)part->information : -1;
        }
        status = pl_xgboost_check(context, &g->library,
                                  g->library.boost(g->booster[b], part->matrix, gradient, hessian, g->n));
        if (status == PL_OK)
            status = pl_progress(context, (double)tree / (double)count);
    }
    pl_arena_free(&arena);
    return status;
}

/* Draws the rows again, to find those that each tree left out. */
static pl_status collect(pl_context *context, const pl_grower *g, size_t k, pl_grown *grown) {
    const pl_tree_part *part = &g->part[k];
    bool *drawn = PL_NEW(g->scratch, bool, g->n);
    double *score = PL_NEW(g->scratch, double, g->n), *times_out = PL_NEW(g->scratch, double, g->n);
    pl_status status = g->scratch->failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t run = 0, root = 0; run < RUNS && status == PL_OK; run++) {
        size_t b = run * PL_PARTS + k;
        pl_rng rng;
        open_draws(g, b, &rng);
        status = pl_xgboost_trees(context, &g->library, g->booster[b], trees_in(g, run), part->candidates.count,
                                  part->room, grown);
        for (size_t end; root < grown->trees.nodes && status == PL_OK; root = end) {
            end = pl_tree_end(grown->trees, root, NULL);
            pl_trees one = {end - root, grown->trees.gene + root, grown->trees.value + root};
            pl_draw_rows(&rng, g->n, ROW_SHARE, drawn);
            memset(score, 0, g->n * sizeof *score);
            status = pl_add_tree_scores(context, one, g->n, part->candidates, part->mean, part->sd, score);
            for (size_t i = 0; i < g->n; i++)
                if (!drawn[i])
                    grown->held_out[i] += (score[i] - grown->held_out[i]) / ++times_out[i];
        }
    }
    for (size_t node = 0; node < grown->trees.nodes; node++)
        grown->trees.value[node] /= grown->trees.gene[node] == 0 ? (double)grown->count : 1;
    return status;
}

/* Most genes are noise, so a split needs more than the usual square root of them to choose from. */
static double genes_a_level(double candidates) {
    return fmin(2 * sqrt(candidates), candidates / 2);
}

pl_status pl_grow_forest(pl_context *context, pl_grower *g, pl_grown grown[PL_PARTS]) {
    pl_status status = pl_open_runs(context, g, RUNS, 1, genes_a_level);
    if (status == PL_OK)
        status = pl_parallel(context, (size_t)RUNS * PL_PARTS, grow_run, g);
    for (size_t k = 0; k < PL_PARTS && status == PL_OK; k++)
        if (g->part[k].matrix)
            status = collect(context, g, k, &grown[k]);
    return status;
}
