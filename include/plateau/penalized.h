/* Paths of penalized fits, for any model and penalty. Each point is a local minimum of
 *
 *     -loglik / n + sum of penalty(coefficient; lambda of its part * its weight) over the candidates
 *                 + sign_penalty / 4 * sum of (sg(incidence coefficient) - sg(latency coefficient))^2
 *
 * where loglik is the observed-data log-likelihood of the n training rows and sg(a) = a / (|a| + 1 / sqrt(n)).
 * These are the points at which EM stops; the solver reaches them by Newton's method, never raising the objective. */
#ifndef PLATEAU_PENALIZED_H
#define PLATEAU_PENALIZED_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/model.h"
#include "plateau/problem.h"

typedef enum { PL_ELASTIC_NET, PL_MCP, PL_SCAD } pl_penalty_kind;

typedef struct {
    pl_penalty_kind kind;
    double alpha; /* in (0, 1]; the rest of lambda goes to a ridge term. The lasso is the elastic net at 1 */
    double gamma; /* the penalty is flat beyond gamma * alpha * lambda; above 1 for MCP, above 2 for SCAD */
} pl_penalty;

/* The solver holds a square matrix of this order, so a path ends before a point with more non-zero coefficients. */
enum { PL_MOST_NONZERO = 5000 };

typedef struct {
    int part;
    size_t column;
    double value;
    bool unidentified; /* the objective is all but flat in it: it is collinear, or on its way to infinity */
} pl_coefficient;

typedef struct {
    bool reached; /* if not, nothing else is set */
    bool converged;
    double loglik;
    double score; /* of the held-out rows, or NaN */
    size_t count;
    pl_coefficient *coefficient; /* the unpenalized ones, and the others that are not zero */
    pl_coefficient intercept;
    double *baseline; /* its numbers at the means, or a step function's cumulative hazard at each event time */
    /* If asked for, the inverse of n times the objective's Hessian, row by row: the intercept if there is one, then the
     * coefficients. Without a penalty, this is the inverse of the observed information. */
    double *covariance;
} pl_penalized_point;

typedef struct {
    pl_problem problem;
    /* NULL, or one for each candidate: 0 leaves it unpenalized, infinity keeps it out. */
    const double *weight[PL_PARTS];

    pl_model model; /* without cure, the incidence part must be empty */
    pl_penalty penalty;
    double sign_penalty; /* if positive, both parts must have the same candidates */

    /* The points fall into runs of run_length. Each is fitted from the one before it, and the first of a run from the
     * first of the run before. A run ends where the fit saturates. */
    size_t points, run_length;
    const double *lambda[PL_PARTS];
    const pl_penalized_point *start; /* NULL, or where an earlier grid of this job ended, to go on from there */
    size_t most_candidates;          /* a fit with more non-zero candidates is saturated */
    size_t most_iterations;          /* at each point; a fit that needs more is kept, and ends its run */
    double tolerance;                /* of the optimality conditions, on the scale of score / n */
    bool covariance;                 /* whether the points are to have one */
} pl_penalized_job;

typedef struct {
    pl_penalized_point null; /* the fit without candidates, from which the path starts */
    pl_penalized_point *point;
    size_t baseline_size;
    double *event_time; /* of a step baseline: the training rows' distinct event times, ascending */
    /* For a job without points, at the fit without candidates: */
    double largest_lambda[PL_PARTS]; /* the smallest lambda that keeps them out */
    double noise[PL_PARTS];          /* the root mean square residual, to which a useless one's score is proportional */
} pl_penalized_path;

/* Runs the jobs on the context's threads, with the results in the arena. */
pl_status pl_penalized_paths(pl_context *context, pl_arena *arena, size_t count, const pl_penalized_job *jobs,
                             pl_penalized_path *paths);

#endif
