/* The data of one fit, as every solver takes them. */
#ifndef PLATEAU_PROBLEM_H
#define PLATEAU_PROBLEM_H

#include "plateau/columns.h"
#include "plateau/outcome.h"

/* Incidence says who is susceptible, latency when they fail. A positive coefficient is bad for the patient in both. */
enum { PL_INCIDENCE, PL_LATENCY, PL_PARTS };

/* A part's coefficients are numbered with the forced-in columns first. */
typedef struct {
    pl_columns forced;     /* never penalized */
    pl_columns candidates; /* penalized */
} pl_part;

/* How held-out rows score each point of a path. Larger is better. */
typedef enum { PL_BY_LOGLIK, PL_BY_CURE_C, PL_BY_HARRELL_C } pl_criterion;

/* Columns are on their original scale and hold finite values. A solver standardizes them on the training rows, leaves
 * the coefficients of constant ones at zero, and reports on the standardized scale. */
typedef struct {
    pl_outcome outcome;
    pl_part part[PL_PARTS];
    const double *held_out; /* NULL, or 1 for each row that is scored and not fitted */
    pl_criterion criterion; /* for the held-out rows; the log-likelihood is their mean */
    double cutoff;          /* for PL_BY_CURE_C: those censored after it count as cured */
} pl_problem;

#endif
