/* One run for each fold and one for all rows go in step. After each stage the folds' held-out scores are judged
 * together, and the model is the last run as it stood at the best stage. */
#include "base/sizes.h"
#include "learn/rows.h"
#include "trees/grower.h"

#include <math.h>
#include <string.h>

enum { TREES_A_STAGE = 10, PATIENCE = 3 };

static const double RATE = 0.1, ROW_SHARE = 0.7;

typedef struct {
    size_t *row; /* those that it trains on */
    pl_rows likelihood;
    double *score[PL_PARTS]; /* of every row */
    bool *drawn;
    float *gradient, *hessian;
    pl_rng rng;
} run;

typedef struct {
    pl_grower *grower;
    run *run;
    size_t trees; /* to add in this stage */
} boosting;

static pl_status open_run(pl_context *context, const pl_grower *g, size_t fold, run *r) {
    pl_arena *arena = g->scratch;
    *r = (run){.row = PL_NEW(arena, size_t, g->n),
               .score = {PL_NEW(arena, double, g->n), PL_NEW(arena, double, g->n)},
               .drawn = PL_NEW(arena, bool, g->n),
               .gradient = PL_NEW(arena, float, g->n),
               .hessian = PL_NEW(arena, float, g->n)};
    pl_rng_open(&r->rng, g->settings->seed, fold);
    size_t count = 0;
    for (size_t i = 0; i < g->n && r->row; i++)
        if (g->settings->fold[i] != fold)
            r->row[count++] = i;
    pl_learning own = *g->job;
    own.problem = (pl_problem){.outcome = pl_outcome_take(arena, &g->job->problem.outcome, count, r->row)};
    return arena->failed ? pl_out_of_memory(context) : pl_rows_open(context, arena, &own, &r->likelihood);
}

static pl_status add_tree(pl_context *context, const pl_grower *g, run *r, size_t k, void *booster) {
    pl_rows *rows = &r->likelihood;
    for (int part = 0; part < PL_PARTS; part++)
        for (size_t i = 0; i < rows->n; i++)
            rows->predictor[part][i] = g->part[part].start[r->row[i]] + r->score[part][r->row[i]];
    if (!isfinite(pl_rows_evaluate(rows)))
        return pl_fail(context, PL_NUMERICAL, "the likelihood has no maximum in a fold; there may be too few events");
    pl_rows_accept(rows);
    pl_draw_rows(&r->rng, rows->n, ROW_SHARE, r->drawn);
    for (size_t i = 0; i < g->n; i++)
        r->hessian[i] = -1;
    for (size_t i = 0; i < rows->n; i++) {
        r->gradient[r->row[i]] = (float)(g->part[k].overlap * rows->residual[1 - k][i] - rows->residual[k][i]);
        r->hessian[r->row[i]] = r->drawn[i] ? (float)g->part[k].information : -1;
    }
    const int as_margin = 1;
    const float *scores = NULL;
    uint64_t count = 0;
    int code = g->library.boost(booster, g->part[k].matrix, r->gradient, r->hessian, g->n) ||
               g->library.predict(booster, g->part[k].matrix, as_margin, 0, 0, &count, &scores);
    for (size_t i = 0; i < g->n && i < count; i++)
        r->score[k][i] = scores[i];
    return pl_xgboost_check(context, &g->library, code);
}

static pl_status run_stage(pl_context *context, void *data, size_t index) {
    const boosting *job = data;
    const pl_grower *g = job->grower;
    pl_status status = PL_OK;
    pl_xgboost_threads(&g->library, 1);
    for (size_t step = 0; step < job->trees * PL_PARTS && status == PL_OK; step++) {
        void *booster = g->booster[index * PL_PARTS + step % PL_PARTS];
        status = booster ? add_tree(context, g, &job->run[index], step % PL_PARTS, booster) : PL_OK;
        if (status == PL_OK)
            status = pl_progress(context, 0);
    }
    return status;
}

static pl_status judge(pl_context *context, const boosting *job, double *const held_out[PL_PARTS], double *loglik) {
    const pl_grower *g = job->grower;
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < g->n; i++)
            held_out[k][i] = job->run[g->settings->fold[i]].score[k][i];
    pl_arena arena = {0};
    pl_offset_fit fit = {0};
    pl_status status = pl_fit_around(context, &arena, g->job, (const double *const[]){held_out[0], held_out[1]}, &fit);
    *loglik = fit.loglik;
    pl_arena_free(&arena);
    return status;
}

static double genes_a_level(double candidates) {
    return fmin(8 * sqrt(candidates), fmax(1, candidates / 2));
}

pl_status pl_grow_boosted(pl_context *context, pl_grower *g, pl_grown grown[PL_PARTS]) {
    size_t folds = g->settings->folds, best_trees = 0;
    boosting job = {.grower = g, .run = PL_NEW(g->scratch, run, folds + 1)};
    double *held_out[] = {PL_NEW(g->scratch, double, g->n), PL_NEW(g->scratch, double, g->n)}, best = -INFINITY;
    pl_status status =
        g->scratch->failed ? pl_out_of_memory(context) : pl_open_runs(context, g, folds + 1, RATE, genes_a_level);
    for (size_t fold = 0; fold <= folds && status == PL_OK; fold++)
        status = open_run(context, g, fold, &job.run[fold]);
    for (size_t trees = 0;
         status == PL_OK && trees < g->settings->trees && trees < best_trees + (size_t)PATIENCE * TREES_A_STAGE;) {
        job.trees = pl_smaller(TREES_A_STAGE, g->settings->trees - trees);
        trees += job.trees;
        double loglik = -INFINITY;
        status = pl_parallel(context, folds + 1, run_stage, &job);
        if (status == PL_OK)
            status = judge(context, &job, held_out, &loglik);
        if (loglik > best) {
            best = loglik, best_trees = trees;
            for (int k = 0; k < PL_PARTS; k++)
                memcpy(grown[k].held_out, held_out[k], g->n * sizeof *held_out[k]);
        }
    }
    for (size_t k = 0; k < PL_PARTS && status == PL_OK; k++)
        if (g->part[k].matrix)
            status = pl_xgboost_trees(context, &g->library, g->booster[folds * PL_PARTS + k], best_trees,
                                      g->part[k].candidates.count, g->part[k].room, &grown[k]);
    return status;
}
