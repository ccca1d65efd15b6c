/* A likelihood as a function of the two predictors alone, with its baseline maximized out. */
#ifndef PLATEAU_SOLVE_PROFILE_H
#define PLATEAU_SOLVE_PROFILE_H

#include "likelihood/likelihood.h"
#include "solve/newton.h"

/* After an evaluation, the likelihood's slopes are those of the profile. */
typedef struct {
    pl_likelihood *likelihood;
    double *theta, *accepted;
    double intercept; /* a first one for the incidence */
    pl_predictors at;
    double *score;
    pl_newton newton;
} pl_profile;

/* Scores over n will be accurate well within the tolerance. Returns NULL without memory. */
pl_profile *pl_profile_new(pl_arena *arena, pl_likelihood *likelihood, double tolerance);

/* The log-likelihood at its maximum over the baseline, or -infinity if there is none. The search starts from the last
 * evaluation that was accepted. */
double pl_profile_evaluate(pl_profile *self, pl_predictors predictors);
void pl_profile_accept(pl_profile *self);

/* Multiplies the profile's curvature by a change x in one part's predictor. An evaluation chooses the observed
 * curvature where it can, and the likelihood's `inform` chooses another. */
void pl_profile_curve(pl_profile *self, int part, const double *x, pl_predictors product);

#endif
