/* Generalized monotone incremental forward stagewise (GMIFS) paths of any model with a smooth baseline.
 *
 * A path starts at the forced-in fit. Each step moves, in each part, the candidate with the largest absolute score by
 * epsilon, and then maximizes the likelihood over the unpenalized parameters. Ties go to the first column. */
#ifndef PLATEAU_GMIFS_H
#define PLATEAU_GMIFS_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/model.h"
#include "plateau/problem.h"

typedef struct {
    size_t steps;     /* the most to take; the paper takes 10,000 */
    double epsilon;   /* the paper's is 0.001 */
    double tolerance; /* the path ends when a step changes the log-likelihood by less; the paper's is 1e-5 */
    pl_model model;   /* without cure, the incidence part is ignored */
} pl_gmifs_settings;

/* Every array has one value for each point, and point k follows k steps. Estimates are on the standardized scale. */
typedef struct {
    size_t points;
    double *move[PL_PARTS];    /* the candidate that moved to reach the point, counted from 1, with its sign; or 0 */
    double **forced[PL_PARTS]; /* the coefficient of each forced-in column */
    double *intercept;
    double *baseline[PL_MOST_BASELINE]; /* each of its numbers */
    double *loglik;                     /* of the training rows */
    double *parameters;                 /* how many are not zero */
    double *score; /* of the held-out rows, or NULL without any; NaN if they have no pair to compare */
} pl_gmifs_path;

/* Fills one path for each problem, on the context's threads. Problems with the same candidates share work.
 * Each needs an event among its training rows. Returns PL_NUMERICAL if a forced-in fit has no maximum. */
pl_status pl_gmifs(pl_context *context, pl_arena *arena, const pl_gmifs_settings *settings, size_t count,
                   const pl_problem *problems, pl_gmifs_path *paths);

#endif
