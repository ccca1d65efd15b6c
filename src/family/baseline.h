/* The baseline hazard: the part of a family that differs between Weibull and Cox.
 *
 * With parameters theta, row i has log cumulative hazard u = fixed[i] + (Z theta)[i] + its latency predictor, and an
 * event has log hazard u + terms in theta alone. In theta, the log-likelihood has a tridiagonal Hessian. */
#ifndef PLATEAU_BASELINE_H
#define PLATEAU_BASELINE_H

#include "likelihood/tridiagonal.h"
#include "plateau/arena.h"

typedef struct pl_baseline pl_baseline;

struct pl_baseline {
    size_t size;   /* of theta */
    double *start; /* a first theta */
    double *fixed;

    /* rows = Z theta */
    void (*expand)(const pl_baseline *self, const double *theta, double *rows);
    /* sums = Z' rows */
    void (*collect)(const pl_baseline *self, const double *rows, double *sums);
    /* The log-likelihood's terms in theta alone, or -infinity if theta is impossible. */
    double (*own_terms)(const pl_baseline *self, const double *theta);
    /* Adds those terms' derivatives to score. */
    void (*add_own_score)(const pl_baseline *self, const double *theta, double *score);
    /* information = Z' diag(weight) Z less those terms' second derivatives. */
    void (*inform)(const pl_baseline *self, const double *theta, const double *weight, pl_tridiagonal information);
    /* EM's update of theta from each row's chance of being susceptible and latency predictor. NULL for a parametric
     * baseline, which needs no better start than the last theta, and which holds for rows that it has not seen. */
    void (*update)(const pl_baseline *self, const double *susceptible, const double *risk, double *theta);
    /* Writes the `reported` numbers that describe theta to a user. */
    void (*report)(const pl_baseline *self, const double *theta, double *numbers);
    size_t reported;
    const double *event_time; /* the `reported` times at which a step function jumps, or NULL */
};

/* Rows in ascending order of time, with at least one event. Baselines keep pointers to them. */
typedef struct {
    size_t n;
    const double *time, *event;
} pl_outcomes;

/* Each returns NULL without memory. Parametric baselines with one typical time share the meaning of theta. */
pl_baseline *pl_weibull_baseline(pl_arena *arena, pl_outcomes rows, double typical_time, bool free_shape);
pl_baseline *pl_cox_baseline(pl_arena *arena, pl_outcomes rows, bool zero_tail);

#endif
