/* Forests and boosting on the likelihood's gradients, with trees of their own for each part. XGBoost grows them. It is
 * loaded when first needed, so nothing else in the library needs it, and neither does prediction.
 *
 * Trees see a gene as a whole number of eighths of its standard deviation from its mean, so no threshold is a patient's
 * value, and every leaf holds at least PL_LEAST_LEAF patients. */
#ifndef PLATEAU_TREES_H
#define PLATEAU_TREES_H

#include "plateau/learn.h"

#include <stdint.h>

enum { PL_LEAST_LEAF = 10, PL_MOST_DEPTH = 16 };

/* Whole trees one after another, each in preorder with the lower branch first. Their leaves add up to the score. */
typedef struct {
    size_t nodes;
    double *gene;  /* counted from 1; 0 at a leaf */
    double *value; /* a leaf's, or else the threshold below which the lower branch is taken */
} pl_trees;

/* Adds the trees' scores. A gene whose standard deviation is zero, or whose value is missing, stands at its mean. */
pl_status pl_add_tree_scores(pl_context *context, pl_trees trees, size_t n, pl_columns columns, const double *mean,
                             const double *sd, double *score);

typedef struct {
    size_t trees; /* in each part; the most, for boosting */
    size_t depth;
    uint64_t seed;
    const size_t *fold; /* of each row, from 0, which chooses how long to boost; NULL for a forest */
    size_t folds;
    bool apart; /* each part learns only what the other cannot explain, which suits importance but not prediction */
} pl_tree_settings;

/* The arrays are in the caller's arena. */
typedef struct {
    pl_trees trees;
    double *importance; /* each candidate's gain over its splits */
    double *held_out;   /* each row's score from trees that did not see it */
    size_t count;       /* of trees */
} pl_grown;

/* The trees start from the model of the forced-in columns alone. */
pl_status pl_grow_trees(pl_context *context, pl_arena *arena, const pl_learning *job, const pl_tree_settings *settings,
                        pl_grown grown[PL_PARTS]);

#endif
