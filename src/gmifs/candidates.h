/* Candidate columns as the search for the largest score needs them: exactly, and rounded to 16 bits. */
#ifndef PLATEAU_GMIFS_CANDIDATES_H
#define PLATEAU_GMIFS_CANDIDATES_H

#include "base/padded.h"
#include "plateau/arena.h"
#include "plateau/columns.h"
#include "plateau/context.h"

#include <stdint.h>

/* Columns centred over all rows, and rounded. All folds share them. */
typedef struct {
    size_t n;
    pl_columns exact;
    int16_t *rounded; /* pl_padded(n) values a column */
    double *length;   /* of each centred column */
    double *step;     /* what 1 stands for in it */
} pl_rounded_columns;

pl_status pl_round_columns(pl_context *context, pl_arena *arena, size_t n, pl_columns columns, pl_rounded_columns *out);

/* A rounded column's step and length, in standard deviations. */
typedef struct {
    double step, length;
} pl_rough_column;

/* The same columns, standardized on one set of training rows. A column's score is its product with the residuals. */
typedef struct {
    const pl_rounded_columns *columns;
    double radius; /* the length of every standardized column over the training rows */
    double *mean;  /* over the training rows */
    double *scale; /* 1 / standard deviation, or 0 for a constant column */
    pl_rough_column *rough;
} pl_candidates;

/* training holds 1 or 0 for each row, and count is their sum. Returns false without memory. */
bool pl_candidates_open(pl_candidates *self, pl_arena *arena, const pl_rounded_columns *columns, const double *training,
                        double count);

/* Residuals must be zero outside the training rows. */
double pl_exact_score(const pl_candidates *self, size_t column, const double *residual);

typedef struct {
    double step;
    double slack_a_step, slack_a_length; /* for each unit of a column's step and length */
} pl_rough_scale;

PL_INLINE double pl_rough_score(pl_rough_scale scale, pl_rough_column column, float product) {
    return product * scale.step * column.step;
}

/* The exact score is within this of the rough one. */
PL_INLINE double pl_rough_slack(pl_rough_scale scale, pl_rough_column column) {
    return scale.slack_a_step * column.step + scale.slack_a_length * column.length;
}

/* Multiplies the listed rounded columns by the residuals, as pl_products does. Residuals must also sum to zero and be
 * padded; work has room for as many. */
pl_rough_scale pl_rough_scores(const pl_candidates *self, const double *residual, size_t count, const uint32_t *list,
                               int16_t *work, float *product);

#endif
