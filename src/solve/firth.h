/* Firth's penalty: half the log determinant of the information, which keeps every estimate finite.
 *
 * The information is that of the complete data, in which it is known who is cured: one block for the incidence, and one
 * for the latency's level and columns, where each row counts by its chance of being susceptible. The observed
 * information would not do. It is indefinite for a group without events that stands in both parts. */
#ifndef PLATEAU_FIRTH_H
#define PLATEAU_FIRTH_H

#include "plateau/maximum.h"
#include "solve/regression.h"

/* Why the penalty cannot be used, or NULL. */
const char *pl_firth_fault(const pl_model *model, const pl_outcome *outcome);

/* Moves the regression to its penalized maximum, and sets the fit's stop, log-likelihood and profiles. `susceptible` is
 * the same likelihood without cure. The regression is left evaluated there, with the penalty in its information. */
pl_status pl_firth(pl_context *context, pl_arena *scratch, pl_regression *regression, pl_likelihood *susceptible,
                   double z, pl_maximum *fit);

#endif
