/* Firth's penalty: half the log determinant of the information, which keeps every estimate finite.
 *
 * The information is the expected one of a study in which it is known who is cured, and all are followed equally long.
 * It has a block for the incidence, and one for the latency's level and columns in which each row counts by its chance
 * of failing in that time. The observed information would not do: it is indefinite for a group without events that
 * stands in both parts, and it biases the latency of a small group upwards. */
#ifndef PLATEAU_FIRTH_H
#define PLATEAU_FIRTH_H

#include "plateau/maximum.h"
#include "solve/regression.h"

/* Why the penalty cannot be used, or NULL. */
const char *pl_firth_fault(const pl_model *model);

/* Moves the regression to its penalized maximum, and sets the fit's stop, log-likelihood and profiles. The regression
 * is left evaluated there, with the penalty in its information. */
pl_status pl_firth(pl_context *context, pl_arena *scratch, pl_regression *r, double z, pl_maximum *fit);

#endif
