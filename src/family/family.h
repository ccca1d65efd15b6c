/* A family is the observed-data log-likelihood as a function of the two linear predictors alone, with its baseline
 * maximized out. The path solver knows nothing more of it, so one solver serves every baseline, with or without cure.
 */
#ifndef PLATEAU_FAMILY_H
#define PLATEAU_FAMILY_H

#include "base/sizes.h"
#include "family/baseline.h"
#include "plateau/problem.h"

/* A number for each row in each part. The arrays are padded with zeros to a whole number of cache lines. */
typedef struct {
    double *part[PL_PARTS];
} pl_predictors;

enum { PL_LINE = 8 }; /* doubles in a cache line, and in the widest vector instruction */

static inline size_t pl_whole_lines(size_t count) {
    return pl_round_up(count, PL_LINE);
}

static inline pl_predictors pl_predictors_new(pl_arena *arena, size_t n) {
    return (pl_predictors){{PL_NEW(arena, double, pl_whole_lines(n)), PL_NEW(arena, double, pl_whole_lines(n))}};
}

typedef struct pl_family pl_family;

/* Returns NULL without memory, or if the baseline is NULL. Scores over n will be accurate well within the tolerance. */
pl_family *pl_family_new(pl_arena *arena, pl_outcomes rows, const pl_baseline *baseline, bool cure, double tolerance);

/* The log-likelihood at its maximum over the baseline, or -infinity if there is none. The search starts from the last
 * evaluation that was accepted. */
double pl_family_evaluate(pl_family *family, pl_predictors predictors);
void pl_family_accept(pl_family *family);

/* The log-likelihood with the baseline's parameters given. */
double pl_family_evaluate_at(pl_family *family, pl_predictors predictors, const double *theta);

/* The rest describe the last pl_family_evaluate. */

const double *pl_family_theta(const pl_family *family);

/* The log-likelihood's derivatives in the predictors. */
pl_predictors pl_family_residuals(const pl_family *family);

/* Chooses the curvature: the complete data's information, less this share of what not knowing who is cured takes away.
 * Share 1 is Newton's and is chosen by an evaluation where it can be; share 0 is EM's, which is never indefinite.
 * Returns false if the baseline's own block is not positive definite. */
bool pl_family_choose_curvature(pl_family *family, double share);

/* Multiplies the curvature by a change x in one part's predictor. */
void pl_family_curve(pl_family *family, int part, const double *x, pl_predictors product);

#endif
