/* What each patient's outcome says about a gene's effect: martingale residuals, weighted over time.
 *
 * In a mixture cure model with survival S, plateau c and hazard H among the susceptible, an effect on incidence moves
 * the log hazard in proportion to 1 / S(t), and one on latency to 1 - c H(t) / S(t). The Kaplan-Meier curve gives all
 * of these, so no law of latency is assumed. */
#ifndef PLATEAU_RESIDUALS_H
#define PLATEAU_RESIDUALS_H

#include "plateau/context.h"
#include "plateau/outcome.h"

enum {
    /* From the Cox model of the forced-in variables. Each has most power against one kind of effect. */
    PL_RESIDUAL_HAZARD,
    PL_RESIDUAL_BOTH,
    PL_RESIDUAL_INCIDENCE,
    PL_RESIDUAL_LATENCY,
    /* From the Kaplan-Meier curve. Each has mean zero whatever a gene does to the other part. */
    PL_RESIDUAL_PLATEAU, /* the curve's height at the horizon */
    PL_RESIDUAL_CURE,    /* the same, if some who are free of the event by then will still have it */
    PL_RESIDUAL_TIMING,
    PL_RESIDUALS
};

typedef struct {
    pl_outcome outcome;      /* entry and weight are honoured */
    const double *predictor; /* of the Cox model; NULL for none */
    double horizon;          /* the plateau is read here */
    double uncured;          /* the share of those free of the event at the horizon who are not cured */
} pl_null_model;

/* Fills n values of each residual, larger for a worse outcome, and of the chance of an event by the horizon. */
pl_status pl_null_residuals(pl_context *context, const pl_null_model *model, double *const residual[PL_RESIDUALS],
                            double *chance);

/* The last time at which enough patients are followed to judge the plateau. `steady` is that, or an earlier time that
 * leaves out a few late events, each of which would move the curve by much of its standard error. */
pl_status pl_reliable_horizon(pl_context *context, const pl_outcome *outcome, double *horizon, double *steady);

#endif
