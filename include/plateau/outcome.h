/* What was seen of each row. Every solver and metric takes its outcome in this form. */
#ifndef PLATEAU_OUTCOME_H
#define PLATEAU_OUTCOME_H

#include "plateau/arena.h"

/* Every array but time and event is NULL unless it was declared. All values are finite. */
typedef struct {
    size_t n;
    const double *time;       /* of the event or the last follow-up; positive */
    const double *event;      /* 1 or 0 */
    const double *entry;      /* the row was at risk only after this time: from 0 up to, but below, time */
    const double *lower;      /* an event fell in (lower, time], or at time if they are equal; at least entry */
    const double *cause;      /* 0 if censored, 1 for the event, and from 2 for those that compete with it */
    const double *weight;     /* of sampling; not negative */
    const double *background; /* the general population's hazard at time */
    const double *subject;    /* rows of one patient or cluster share a number, counted from 1 */
    const double *stratum;    /* counted from 1 */
    const double *history;    /* likewise: the patient whose follow-up the row is a stretch of, if covariates change */
} pl_outcome;

/* These rows, in this order, with every field. Check the arena afterwards. */
pl_outcome pl_outcome_take(pl_arena *arena, const pl_outcome *outcome, size_t count, const size_t *rows);

#endif
