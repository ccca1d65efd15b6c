/* Structure among the genes, found without the outcome and without random numbers that a seed could change. */
#ifndef PLATEAU_MODULES_H
#define PLATEAU_MODULES_H

#include "plateau/scan.h"

typedef struct {
    size_t hub_count;
    const size_t *hubs;       /* genes around which a module may form */
    size_t most, fewest;      /* modules in all, and genes in one */
    double least_correlation; /* in size, of a member with its module's score */
} pl_module_search;

/* Fills each gene's module, counted from 1 or 0 for none, and its correlation with that module's score. The time is
 * linear in both genes and patients. */
pl_status pl_find_modules(pl_context *context, const pl_genes *genes, pl_module_search search, double *module,
                          double *correlation);

/* Fills n values of each leading principal component, and its share of the variance. The count is at most that of the
 * genes and of the patients. */
pl_status pl_leading_components(pl_context *context, const pl_genes *genes, size_t count, double *const *components,
                                double *share);

#endif
