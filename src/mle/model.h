/* What the three files of maximum likelihood share: the likelihood (model.c), its ascent from one start
 * (newton.c), and the choice of starts (search.c). */
#ifndef PLATEAU_MLE_MODEL_H
#define PLATEAU_MLE_MODEL_H

#include "plateau/mle.h"

/* Both predictors are linear in the working parameters, which are in the order of pl_mle:
 *     eta = intercept + incidence columns
 *     u   = location + slope * standardized log time + latency columns
 * Rows with events come first. Matrices are stored by column. */
typedef struct {
    const pl_latency *family; /* these two change between the fits of one job */
    bool cure;
    size_t n, events;
    size_t count, location, slope, q; /* the number of parameters, and the positions of three */
    double *x;                        /* n x (count - 1): the column of each parameter but q */
    bool *redundant;                  /* for each parameter */
    double centre, spread;            /* of the events' log times */
    /* Scratch space. */
    double *eta, *u, *row_score[PL_PARTS], *row_weight[3], *weighted, *score_above, *score_below;
    pl_log_terms terms;
} mle_model;

pl_status pl_mle_model_open(pl_context *context, pl_arena *arena, const pl_mle_job *job, mle_model *model);

/* Whether a parameter is free to move in the model's present form. */
bool pl_mle_is_free(const mle_model *model, const double *theta, size_t j);

/* The log-likelihood; -INFINITY where it cannot be computed. */
double pl_mle_loglik(mle_model *model, const double *theta);

/* The score and the lower triangle of the information at theta, which must be where pl_mle_loglik was last called and
 * gave loglik. A parameter that is not free gets a score of zero and a row of the identity. */
void pl_mle_derivatives(mle_model *model, double *theta, double loglik, double *score, double *information);

typedef struct {
    double *theta;
    double loglik;
    pl_mle_outcome outcome;
} mle_point;

typedef struct {
    double *score, *information, *factor, *step, *trial, *eigenvalues, *work;
} mle_newton;

/* Check the arena afterwards. */
mle_newton pl_mle_newton_open(pl_arena *arena, size_t count);

/* Moves the point uphill from its theta as far as it goes, and sets its loglik and outcome. */
pl_status pl_mle_climb(pl_context *context, mle_model *model, mle_newton *newton, mle_point *point);

/* The covariance of the working parameters, as pl_mle describes it. False if it cannot be computed. */
bool pl_mle_covariance(mle_model *model, mle_newton *newton, double *theta, double *covariance);

#endif
