/* Finds the candidate with the largest absolute score, exactly, while scoring only a few.
 *
 * When the residuals move from r0 to r, no score moves by more than radius * |r - r0|. The candidates are kept in
 * nested lists, each of which remembers its r0 and the best score that it left out. Only the shortest list is scored,
 * until the bound says that an outsider could win. */
#ifndef PLATEAU_GMIFS_SHORTLIST_H
#define PLATEAU_GMIFS_SHORTLIST_H

#include "gmifs/candidates.h"

typedef struct pl_shortlist pl_shortlist;

/* Keeps its arguments. Returns NULL without memory. */
pl_shortlist *pl_shortlist_new(pl_arena *arena, const pl_candidates *candidates, const double *training);

/* The best column, counted from 1 and with the sign of its score; 0 if every score is zero. Ties go to the first.
 * Residuals are padded, and zero outside the training rows. */
long pl_shortlist_best(pl_shortlist *self, const double *residual);

#endif
