/* The law and the kind of cure together: all that the likelihood and predictions know of either. */
#ifndef PLATEAU_CHANCES_H
#define PLATEAU_CHANCES_H

#include "likelihood/cure.h"
#include "likelihood/table.h"

/* The logarithm of a chance at n points, with its derivatives in eta and u. A density is per unit of u.
 * A table is NULL, or for a costly law; it makes the last digits depend on the other points. */
void pl_log_chances(const pl_model *model, const double *law_parameter, pl_chance chance, size_t n, const double *eta,
                    const double *u, pl_law_table *table, pl_derivatives out);

#endif
