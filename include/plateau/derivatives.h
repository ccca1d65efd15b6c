/* The slope and curvature of a likelihood at one point, from which many score tests follow without a fit. */
#ifndef PLATEAU_DERIVATIVES_H
#define PLATEAU_DERIVATIVES_H

#include "plateau/maximum.h"

/* Fills the score and the whole square of the observed information at the job's start, which it must have. The layout
 * is that of pl_maximum, but the baseline's entries are on the solver's own scale. Returns PL_NUMERICAL, without a
 * message, if a column is redundant or the likelihood cannot be computed there. */
pl_status pl_differentiate(pl_context *context, pl_arena *arena, const pl_maximum_job *job, double *score,
                           double *information);

#endif
