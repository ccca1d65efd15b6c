/* How many genes a part expects, and how large their effects. Both are learned from the genes that are in. */
#ifndef PLATEAU_POSTERIOR_PRIOR_H
#define PLATEAU_POSTERIOR_PRIOR_H

#include "posterior/posterior_moves.h"

typedef struct {
    size_t included;
    double sum, squares; /* of their coefficients, each times its side */
} effect_totals;

static inline void pl_replace_effect(effect_totals *totals, term_value before, term_value after) {
    totals->included += after.copy != TERM_OUT;
    totals->included -= before.copy != TERM_OUT;
    totals->sum += (double)after.side * after.coefficient - (double)before.side * before.coefficient;
    totals->squares += (double)after.coefficient * after.coefficient - (double)before.coefficient * before.coefficient;
}

/* Draws the odds, centre and precision of the prior that a part's genes share. */
void pl_draw_prior(walker *walk, size_t genes, effect_totals totals, model_term *prior);

#endif
