/* The partial likelihood at one point. Rows are in the timeline's order, and matrices are stored by column. */
#ifndef PLATEAU_PARTIAL_H
#define PLATEAU_PARTIAL_H

#include "survival/risk_sets.h"

typedef struct {
    const pl_risk_sets *sets;
    size_t n, events, size; /* size counts the columns that are kept */
    size_t *column;         /* the job's number of each */
    double *x;              /* n x size, standardized */
    /* Set by pl_partial_value. The first two share a factor that keeps them from overflowing, exp(-shift). */
    double *risk;  /* by row: weight * exp(predictor) */
    double *total; /* by event: the sum of risk in its risk set */
    double *jump;  /* by event: its weight / total */
    double shift;
    /* Set by pl_partial_differentiate. */
    double *exposure; /* by row: the sum of the jumps that it faced */
    double *mean;     /* events x size: x averaged over each risk set */
    double *score;
    /* Work space. */
    double *by_slot, *by_row, *by_event, *block;
} pl_partial;

/* Standardizes and sorts the columns. Returns false if there is no memory. */
bool pl_partial_open(pl_arena *arena, const pl_risk_sets *sets, pl_columns columns, pl_partial *at);

/* The log partial likelihood, or -infinity if it cannot be computed. */
double pl_partial_value(pl_partial *at, const double *coefficients);

/* At the point that was valued last. */
void pl_partial_differentiate(pl_partial *at);

/* The information, size x size, with each event's part multiplied by its factor; NULL means 1. */
void pl_partial_information(pl_partial *at, const double *factor, double *information);

/* Adds the gradient of Firth's penalty to the score. `work` has room for 3 n values. */
void pl_partial_add_firth(pl_partial *at, const double *root, double *work);

/* Fills in what the job asks for besides the estimate; the covariance is size x size. Check the arena afterwards. */
void pl_partial_diagnose(pl_arena *arena, pl_partial *at, const pl_cox_job *job, const double *covariance, pl_cox *fit);

/* Its errors are robust if it is told how far each unit moves each coefficient. Check the arena afterwards. */
void pl_partial_baseline(pl_arena *arena, pl_partial *at, size_t columns, const double *moves,
                         pl_cox_baseline *baseline);

/* A size x size matrix, spread to the job's columns. NULL if there is no memory. */
double *pl_partial_spread(pl_arena *arena, const pl_partial *at, size_t columns, const double *matrix);

#endif
