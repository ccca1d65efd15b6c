/* Model-X knockoffs, conditional on an intercept and the forced-in columns. Nothing here sees an outcome, and nothing
 * stores a matrix of all pairs of columns. docs/methods/knockoffs.md describes the constructions. */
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

enum { PL_MOST_KNOCKOFF_COPIES = 100, PL_LARGEST_GROUP = 50 };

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
    /* If positive, columns whose mean absolute correlation reaches this form groups, and only whole groups are
     * exchangeable with their knockoffs. */
    double group_correlation;
    uint64_t seed;
} pl_knockoff_settings;

/* Unbiased estimates of squared gaps, so each is zero on average for exact knockoffs, and may be negative. */
typedef struct {
    double mmd_full, mmd_partial; /* maximum mean discrepancy from swapping all pairs, or a random half */
    double moments;               /* in the means and covariances */
    double sizes;                 /* in those of the absolute values */
    double correlation;           /* of each column with its knockoff, from that of the Gaussian knockoffs */
} pl_machine_loss;

typedef struct {
    size_t steps;                  /* of training behind the weights that were kept; 0 if none helped */
    size_t held_out;               /* rows that the network was not trained on */
    pl_machine_loss before, after; /* on those rows */
} pl_machine_facts;

/* What a construction found. Positions count from 0 in the data's columns. */
typedef struct {
    size_t factors;
    size_t links;                    /* regression coefficients in the sparse precision */
    double shrinkage;                /* the intensity, for PL_KNOCKOFFS_SHRINKAGE */
    const bool *constant;            /* given the forced-in columns; such a column is its own knockoff */
    const bool *duplicate;           /* a linear function of one other column */
    const size_t *group;             /* each column's, numbered from 0 in order of appearance; NULL without groups */
    const pl_machine_facts *machine; /* NULL unless a network was trained */
} pl_knockoff_facts;

typedef struct pl_sampler pl_sampler;

/* Does the costly work once. The sampler lives in the arena and refers to the values of data->columns, which must
 * outlive it. PL_BAD_INPUT if a value is not finite, or fewer than 4 rows remain beyond the forced-in columns. */
pl_status pl_sampler_fit(pl_context *context, pl_arena *arena, const pl_knockoff_data *data,
                         const pl_knockoff_settings *settings, const pl_sampler **sampler);

/* A sampler of another number of copies from the same Gaussian or copula model, which must outlive it. */
pl_status pl_sampler_with_copies(pl_context *context, pl_arena *arena, const pl_sampler *fitted, size_t copies,
                                 const pl_sampler **sampler);

pl_knockoff_facts pl_sampler_facts(const pl_sampler *sampler);

/* A set of jointly exchangeable copies, which are written one at a time so that they can share their memory. */
typedef struct pl_drawing pl_drawing;

/* The drawing lies in the arena, takes half the memory of the columns, and needs the sampler for as long as it lasts.
 */
pl_status pl_sampler_begin(pl_context *context, pl_arena *arena, const pl_sampler *sampler, uint64_t seed,
                           pl_drawing **drawing);

/* Writes this copy of column j, on the column's own scale, to the n values at knockoff[j]. */
pl_status pl_sampler_copy(pl_context *context, const pl_drawing *drawing, size_t copy, double *const *knockoff);

/* Ways in which a column may stand out from a poor knockoff. */
typedef enum {
    PL_SWAP_MARGIN,      /* it is further from normal, by skewness and kurtosis */
    PL_SWAP_CORRELATION, /* it is more correlated with the other columns */
    PL_SWAP_TAILS,       /* it is more extreme in the rows where other columns are */
    PL_SWAP_FEATURES
} pl_swap_feature;

/* With valid knockoffs, each comparison is the toss of a fair coin. Ties are not counted. */
typedef struct {
    size_t compared, column_higher;
    double p_value; /* two-sided and exact */
} pl_swap_test;

/* Writes each column's correlation with its knockoff (1 if either is constant), and compares up to a few hundred pairs
 * by each feature. With groups, which may be NULL, one column of each is compared, and only with other groups. */
pl_status pl_knockoff_diagnose(pl_context *context, const pl_knockoff_data *data, pl_columns knockoffs,
                               const size_t *group, uint64_t seed, double *correlation,
                               pl_swap_test test[PL_SWAP_FEATURES]);

#endif
