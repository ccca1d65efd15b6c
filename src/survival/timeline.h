/* Who is at risk when. The methods of this folder sort an outcome once, and then take linear time. */
#ifndef PLATEAU_TIMELINE_H
#define PLATEAU_TIMELINE_H

#include "plateau/outcome.h"

/* A slot is a distinct time of exit or of late entry within a stratum. Slots go by stratum, and then by time. */
typedef struct {
    pl_outcome outcome; /* sorted by slot of exit; it always has weights */
    size_t *row;        /* where each of its rows stood before */
    size_t *enter;      /* each row is at risk from this slot */
    size_t *exit;       /* up to and including this one */
    size_t *arrival;    /* the rows in order of `enter` */
    size_t slots, strata;
    double *time;
    size_t *first_row;  /* slots + 1: the rows that exit at slot k run from first_row[k] to first_row[k + 1] */
    size_t *first_slot; /* strata + 1, likewise; a stratum without rows has no slots */
    size_t units;
    size_t *unit; /* each row's independent unit: its subject, or else itself */
    bool sampled; /* there are weights, or a unit has several events, so counts do not give the variance */
} pl_timeline;

/* Returns false if there is no memory. */
bool pl_timeline_open(pl_arena *arena, const pl_outcome *outcome, pl_timeline *line);

/* For each slot, the sum of the values of the rows that are at risk. */
void pl_sum_at_risk(const pl_timeline *line, const double *by_row, double *by_slot);

/* Its transpose: for each row, the sum of the values of the slots at which it is at risk. Overwrites by_slot. */
void pl_sum_while_at_risk(const pl_timeline *line, double *by_slot, double *by_row);

/* 0 if censored, 1 for the event, and from 2 for those that compete with it. */
static inline size_t pl_cause_of(const pl_outcome *outcome, size_t row) {
    return (size_t)(outcome->cause ? outcome->cause : outcome->event)[row];
}

#endif
