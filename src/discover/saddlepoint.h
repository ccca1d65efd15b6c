/* The tail of a score for a gene with many ties, such as a rare mutation, where the normal law is off by orders of
 * magnitude.
 *
 * Each patient's value is drawn from the gene's own levels, tilted by the forced-in columns. The score's law is taken
 * given the gene's sum, its sum of squares and its products with those columns, by Skovgaard's (1987) double
 * saddlepoint. For a mutation without forced-in columns, that is the law under permutation. */
#ifndef PLATEAU_SADDLEPOINT_H
#define PLATEAU_SADDLEPOINT_H

#include "plateau/scan.h"

typedef struct pl_saddlepoint pl_saddlepoint;

/* One thread's working memory. Check the arena afterwards. */
pl_saddlepoint *pl_saddlepoint_open(pl_arena *arena, const pl_genes *genes);

/* Turns to a gene, given as normal scores that are not all equal. */
void pl_saddlepoint_prepare(pl_saddlepoint *saddle, const double *scores);

/* The normal deviate with the same one-sided tail as the gene's product with this residual, which has length 1 and is
 * orthogonal to the basis. */
double pl_saddlepoint_deviate(pl_saddlepoint *saddle, const double *residual);

#endif
