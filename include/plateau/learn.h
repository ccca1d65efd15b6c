/* Models that learn a gene score for each part, and the fit that turns any such scores into chances.
 *
 * A score that has seen a patient's outcome flatters that patient. So the intercept, the baseline and the forced-in
 * coefficients are fitted around held-out scores, which behave as those of new patients will. */
#ifndef PLATEAU_LEARN_H
#define PLATEAU_LEARN_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/penalized.h"

typedef struct {
    pl_problem problem; /* no row is held out */
    pl_model model;
} pl_learning;

/* The arrays are in the caller's arena. */
typedef struct {
    double loglik;
    double intercept;             /* at the means */
    double *forced[PL_PARTS];     /* standardized */
    double information[PL_PARTS]; /* the mean curvature of a row's log-likelihood in each predictor */
    size_t baseline_size;
    double *baseline;
    const double *event_time; /* of a step baseline, or NULL */
} pl_offset_fit;

/* Fits the forced-in columns alone, with the scores added to the predictors. A score may be NULL for zeros. */
pl_status pl_fit_around(pl_context *context, pl_arena *arena, const pl_learning *job,
                        const double *const score[PL_PARTS], pl_offset_fit *fit);

/* A normal prior for the candidates' effects, short of its scale. */
typedef struct {
    double latency_share; /* of the variance of the two scores, from 0 to 1 */
    double correlation;   /* of a gene's two effects, if both parts have the same candidates */
} pl_ridge_prior;

/* The arrays are the caller's. */
typedef struct {
    double *effect[PL_PARTS];   /* standardized; one for each candidate */
    double *held_out[PL_PARTS]; /* each row's score, to first order, had its outcome been unknown */
    double parameters;          /* effective, among the candidates */
    double log_bayes_factor;    /* against the model without candidates */
} pl_ridge_fit;

/* Fits each prior at a range of scales, in the principal components of the standardized candidates, and averages the
 * fits by their Laplace evidence. Nothing is random. Takes O(n p min(n, p)) once, and then O(n min(n, p)) a step. */
pl_status pl_fit_ridge(pl_context *context, const pl_learning *job, size_t priors, const pl_ridge_prior *prior,
                       pl_ridge_fit *fit);

/* One part of a score that a few genes are to imitate. */
typedef struct {
    const size_t *gene;  /* of each candidate, below `genes`; a factor's columns share one */
    const double *score; /* of each row */
    double weight;       /* of its squared errors */
    double *effect;      /* the caller's zeros, one for each candidate; gets the standardized effects */
} pl_imitated;

/* Adds one gene at a time, the one that takes most from the squared errors given the forced-in columns, up to `most`.
 * Takes O(n p) a gene. */
pl_status pl_imitate(pl_context *context, const pl_problem *problem, size_t genes, size_t most,
                     const pl_imitated part[PL_PARTS]);

#endif
