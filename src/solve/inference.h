/* What a regression at its maximum says of its parameters, on the scale that users see. */
#ifndef PLATEAU_INFERENCE_H
#define PLATEAU_INFERENCE_H

#include "plateau/maximum.h"
#include "solve/regression.h"

/* The outcome's subjects, or else its rows. */
size_t pl_count_clusters(const pl_outcome *outcome);

/* Fills the fit's estimates, statuses and covariances, of which the regression has the last ones; any before those are
 * not identified. The regression must have been evaluated last at its parameters, and be composed if the fit is to be
 * robust. Returns PL_NUMERICAL if the information is not finite. */
pl_status pl_infer(pl_context *context, pl_arena *scratch, pl_regression *self, pl_maximum *fit);

#endif
