/* Model-X knockoffs, conditional on an intercept and the forced-in columns. Nothing here sees an outcome, and nothing
 * stores a matrix of all pairs of columns. docs/knockoffs.md describes the constructions. */
#ifndef PLATEAU_KNOCKOFFS_H
#define PLATEAU_KNOCKOFFS_H

#include "plateau/arena.h"
#include "plateau/columns.h"
#include "plateau/context.h"

#include <stdint.h>

typedef enum {
    PL_KNOCKOFFS_GAUSSIAN,  /* a few factors plus a sparse precision */
    PL_KNOCKOFFS_SHRINKAGE, /* a shrunken covariance with SDP or ASDP */
    PL_KNOCKOFFS_COPULA,    /* the first, on normal scores */
    PL_KNOCKOFFS_DEEP       /* the copula, corrected by a trained network */
} pl_knockoff_kind;

enum { PL_MOST_KNOCKOFF_COPIES = 100 };

typedef struct {
    size_t n;
    pl_columns columns;
    pl_columns forced;
    /* One number that identifies each column, such as a hash of its name, or NULL to use positions. With labels,
     * results do not depend on the order of the columns. They never depend on that of the rows, or on units. */
    const uint64_t *label;
} pl_knockoff_data;

typedef struct {
    pl_knockoff_kind kind;
    size_t copies; /* jointly exchangeable with the columns and each other */
    uint64_t seed;
} pl_knockoff_settings;

/* What a construction found. Positions count from 0 in the data's columns. */
typedef struct {
    size_t factors;
    size_t links;          /* regression coefficients in the sparse precision */
    double shrinkage;      /* the intensity, for PL_KNOCKOFFS_SHRINKAGE */
    const bool *constant;  /* given the forced-in columns; such a column is its own knockoff */
    const bool *duplicate; /* a linear function of one other column, so that its knockoff is all but a copy */
} pl_knockoff_facts;

typedef struct pl_sampler pl_sampler;

/* Does the costly work once. The sampler lives in the arena and refers to the values of data->columns, which must
 * outlive it. PL_BAD_INPUT if a value is not finite, or fewer than 4 rows remain beyond the forced-in columns. */
pl_status pl_sampler_fit(pl_context *context, pl_arena *arena, const pl_knockoff_data *data,
                         const pl_knockoff_settings *settings, const pl_sampler **sampler);

pl_knockoff_facts pl_sampler_facts(const pl_sampler *sampler);

/* Writes copy c of column j, on the column's own scale, to the n values at knockoff[c][j]. */
pl_status pl_sampler_draw(pl_context *context, const pl_sampler *sampler, uint64_t seed,
                          double *const *const *knockoff);

#endif
