/* Scores a fit on the rows that it has not seen. */
#ifndef PLATEAU_HELD_OUT_H
#define PLATEAU_HELD_OUT_H

#include "penalized/descent.h"
#include "penalized/sample.h"
#include "plateau/metrics.h"

typedef struct {
    size_t count;
    pl_predictors predictors; /* of those rows, in order of time */
    pl_ranking *ranking;      /* for a concordance */
    pl_sample everyone;       /* for the log-likelihood */
    pl_predictors everyones_predictors;
} pl_held_out;

pl_status pl_held_out_open(pl_held_out *held, pl_context *context, pl_arena *arena, const pl_penalized_job *job);

/* The job's criterion at the descent's current point. */
double pl_held_out_score(pl_held_out *held, pl_descent *descent);

#endif
