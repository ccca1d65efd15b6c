/* A likelihood as a function of the unpenalized parameters: a coefficient for each column of a design, then theta. */
#ifndef PLATEAU_REGRESSION_H
#define PLATEAU_REGRESSION_H

#include "design/standardize.h"
#include "likelihood/likelihood.h"
#include "solve/curvature.h"
#include "solve/newton.h"

typedef struct {
    pl_design design;
    pl_likelihood *likelihood; /* with a smooth baseline */
    size_t columns, size;
    double *parameters, *theta;       /* the second is the end of the first */
    pl_predictors offset, predictors; /* the first is a part of the second */
    double *score;
    int age, lifetime; /* of the curvature's inverse, in shifts */
    pl_curvature curvature;
    const double *penalty_information; /* NULL, or added to the likelihood's */
    pl_newton newton;
    pl_predictors product;
    double *weighted;
} pl_regression;

/* Starts from the likelihood's own start, without effects. Without cure, the design's incidence is left out.
 * Returns NULL without memory. */
pl_regression *pl_regression_new(pl_arena *arena, const pl_design *design, pl_likelihood *likelihood);

/* The same with the problem's own design and likelihood, which keeps the clock. */
pl_status pl_regression_open(pl_context *context, pl_arena *arena, const pl_problem *problem, const pl_clock *clock,
                             pl_regression **regression);

/* Sets the parameters from estimates in the layout of plateau/maximum.h. Redundant columns stay at zero. */
void pl_regression_adopt(pl_regression *self, const double *estimates);

/* Climbs from the parameters; see pl_newton_maximize. The log-likelihood is newton.reached. */
pl_newton_stop pl_regression_maximize(pl_context *context, pl_regression *self);

/* After convergence, adds a small change to the offsets and maximizes again. Returns false if there is no maximum. */
bool pl_regression_shift(pl_regression *self, pl_predictors change);

/* Each column's product with its part of the vectors. */
void pl_regression_project(const pl_regression *self, pl_predictors vectors, double *products);

/* Fills the score and the curvature's information where the likelihood was evaluated last. */
void pl_regression_differentiate(pl_regression *self);

#endif
