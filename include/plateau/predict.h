/* A model's predictions, with their intervals by the delta method. */
#ifndef PLATEAU_PREDICT_H
#define PLATEAU_PREDICT_H

#include "plateau/arena.h"
#include "plateau/context.h"
#include "plateau/model.h"
#include "plateau/problem.h"
#include "plateau/uncertainty.h"

/* Each has its interval on a scale that keeps it in range: log odds, log(-log) and log. */
typedef enum {
    PL_CURED,     /* the chance of being cured, given no event by the time; at time 0, the chance of cure */
    PL_SURVIVING, /* of no event by the time */
    PL_HAZARD     /* of everyone, the cured included; it needs a smooth baseline and a positive time */
} pl_quantity;

typedef struct {
    pl_model model;
    const double *baseline; /* its numbers, or a step function's cumulative hazard at each of the model's knots */
    size_t n;
    const double *predictor[PL_PARTS]; /* NaN in a row gives NaN */
    pl_quantity quantity;
    const double *time; /* one for all rows, or one for each */
    bool own_times;
    const double *weight; /* NULL, or of each row in the mean */

    /* For intervals, else of size 0. Its parameters are those of plateau/maximum.h; the baseline's numbers may be left
     * out, which takes them as known. */
    pl_uncertainty uncertainty;
    pl_columns standardized[PL_PARTS]; /* each part's columns */
    double z;                          /* how many standard errors an interval reaches to each side */
} pl_prediction_job;

/* The caller's storage. Each array has a value for each row, and may be NULL. */
typedef struct {
    double *value;
    double *se, *lower, *upper; /* an error is infinite, and its limits the widest, if the data leave the value open */
    double mean;                /* over the rows that have a value */
    double *mean_gradient;      /* in each parameter */
} pl_prediction;

pl_status pl_predict(pl_context *context, const pl_prediction_job *job, pl_prediction *prediction);

#endif
