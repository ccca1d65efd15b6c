/* How many factors the Gaussian model has, and how readily it links columns. */
#ifndef PLATEAU_KNOCKOFF_COMPLEXITY_H
#define PLATEAU_KNOCKOFF_COMPLEXITY_H

#include "knockoff/layout.h"

typedef struct {
    size_t factors;
    double strictness; /* as pl_precision_fit takes it */
} pl_complexity;

/* The one that gives held-out rows the highest likelihood. The columns are standardized residuals with this many
 * degrees of freedom, and both rows and columns are shuffled. */
pl_status pl_choose_complexity(pl_context *context, const pl_floats *matrix, size_t freedom, pl_complexity *chosen);

#endif
