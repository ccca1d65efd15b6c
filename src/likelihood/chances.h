/* The law and the kind of cure together: all that the likelihood and predictions know of either. */
#ifndef PLATEAU_CHANCES_H
#define PLATEAU_CHANCES_H

#include "likelihood/cure.h"
#include "plateau/model.h"

/* The logarithm of a chance at n points, with its derivatives in eta and u. A density is per unit of u.
 * If the points are `pooled`, their last digits may depend on each other, which lets a costly law be tabulated. */
void pl_log_chances(const pl_model *model, const double *law_parameter, pl_chance chance, size_t n, const double *eta,
                    const double *u, bool pooled, pl_derivatives out);

#endif
