/* Tables of counts. */
#ifndef PLATEAU_CONTINGENCY_H
#define PLATEAU_CONTINGENCY_H

#include "plateau/context.h"

/* Fisher's test for a table of any shape, stored row by row: the share of random tables with its margins that are no
 * likelier than it, with itself counted among them. The counts must be whole, and add up to at most 100 million. */
pl_status pl_simulate_fisher(pl_context *context, size_t rows, size_t columns, const double *counts, size_t draws,
                             double *p);

#endif
