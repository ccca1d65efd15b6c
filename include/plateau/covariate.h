/* One covariate given the others, as multiple imputation needs it. */
#ifndef PLATEAU_COVARIATE_H
#define PLATEAU_COVARIATE_H

#include "plateau/columns.h"
#include "plateau/context.h"

typedef struct {
    size_t n;
    pl_columns columns;
    const double *response, *weight;
    bool logistic; /* the response is 1 or 0; otherwise the regression is by least squares */
} pl_covariate_model;

/* Fills each row's linear predictor, also where its weight is zero. A weak ridge keeps it finite under separation or
 * collinearity. All values must be finite, and no weight negative. */
pl_status pl_regress_covariate(pl_context *context, const pl_covariate_model *model, double *predictor);

#endif
