/* The risk sets of a partial likelihood, as a linear map from rows to events, and its transpose. The likelihood, its
 * derivatives and its residuals are all written with these two, so ties, late entry, strata and competing causes are
 * dealt with only here. */
#ifndef PLATEAU_RISK_SETS_H
#define PLATEAU_RISK_SETS_H

#include "plateau/cox.h"
#include "survival/timeline.h"

struct pl_risk_sets {
    pl_timeline line;
    size_t events;  /* of positive weight, in the timeline's order */
    size_t *row;    /* each one's */
    double *weight; /* the mean weight of the events that are tied with it */
    double *gone;   /* the share of those that Efron takes to have left already */
    size_t *tied;   /* how many they are, itself included */
    bool has_gone;
    /* For Fine and Gray alone. */
    double *staying;             /* by row: 1 / G(s-) if it failed of a competing cause, and else 0 */
    double *uncensored;          /* by slot: G(t-) */
    double *at_risk, *censoring; /* by slot: the weight at risk, and the hazard of censoring */
};

/* For each event, the sum of the values of the rows in its risk set. by_slot is work space. */
void pl_sum_risk_sets(const pl_risk_sets *sets, const double *by_row, double *by_slot, double *by_event);

/* For each row, the sum of the values of the events whose risk sets hold it. */
void pl_sum_events_faced(const pl_risk_sets *sets, const double *by_event, double *by_slot, double *by_row);

#endif
