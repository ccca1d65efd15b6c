/* Visits to the genes of one part, each of which is a move. */
#ifndef PLATEAU_POSTERIOR_VISITS_H
#define PLATEAU_POSTERIOR_VISITS_H

#include "posterior/posterior_prior.h"

typedef struct {
    term_value value;
    float chance; /* summed over all visits, the warm-up's included */
    uint32_t visits, tallied_visits;
    bool unmasked; /* its copies are all one column */
} gene_state;

typedef struct {
    const pl_packed_column *column;
    size_t fetched; /* bytes of a column to prefetch */
    term_value intercept, *forced;
    gene_state *gene;
    float *average, dormant_below; /* each gene's probability */
    size_t *likely, likely_count;
    effect_totals totals;
    model_term prior;
    float *probability, *effect; /* summed over the tallied visits */
} part_state;

void pl_visit_genes(walker *walk, part_state *part, size_t count, const size_t *gene);

#endif
