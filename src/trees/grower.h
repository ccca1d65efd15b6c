/* What a forest and boosting share. */
#ifndef PLATEAU_GROWER_H
#define PLATEAU_GROWER_H

#include "plateau/random.h"
#include "trees/xgboost.h"

typedef struct {
    pl_columns candidates; /* a part without any has no matrix, and gets no trees */
    double *mean, *sd;
    void *matrix;
    const double *start, *residual; /* the predictor and its derivative, given the forced-in columns alone */
    double information;
    double overlap; /* the multiple of the other part's residual that is taken off its own */
    size_t room;    /* for nodes */
} pl_tree_part;

typedef struct {
    pl_xgboost library;
    const pl_learning *job;
    const pl_tree_settings *settings;
    size_t n;
    pl_arena *scratch;
    pl_tree_part part[PL_PARTS];
    void **booster; /* of run r and part k at r * PL_PARTS + k, or NULL */
    size_t runs;
} pl_grower;

/* Makes each run's boosters. Each level of a tree may split on about `genes` of so many candidates. */
pl_status pl_open_runs(pl_context *context, pl_grower *grower, size_t runs, double rate, double (*genes)(double));

/* Draws this share of the rows. */
void pl_draw_rows(pl_rng *rng, size_t count, double share, bool *drawn);

pl_status pl_grow_forest(pl_context *context, pl_grower *grower, pl_grown grown[PL_PARTS]);
pl_status pl_grow_boosted(pl_context *context, pl_grower *grower, pl_grown grown[PL_PARTS]);

#endif
