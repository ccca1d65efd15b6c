/* The knockoff filter, for one knockoff of each gene or several (Barber and Candes 2015; Gimenez and Zou 2019).
 * A unit is a gene or a group of genes. */
#ifndef PLATEAU_FILTER_H
#define PLATEAU_FILTER_H

#include "plateau/columns.h"
#include "plateau/context.h"

#include <stdint.h>

/* Gives each column a random key that depends on its standardized values alone. `order` has every row once. */
pl_status pl_column_keys(pl_context *context, size_t n, const size_t *order, pl_columns columns, uint64_t seed,
                         double *key);

/* Shuffles each unit's copies by their keys, so the arrangement is the same whichever copy is the real one. `keys` has
 * a column for each copy, the genes themselves included, and a row for each gene, whose unit is below their number.
 * Writes the copy that takes place k of gene j to arranged[j * copies + k], and marks the units that have two copies
 * that are equal up to rounding. */
pl_status pl_shuffle_copies(pl_context *context, size_t genes, pl_columns keys, const size_t *unit, size_t *arranged,
                            bool *undecidable);

/* What a fit made of some shuffled columns. Column c * genes + j is copy c of gene j, and copy 0 is the real one. */
typedef struct {
    size_t genes, units, copies; /* the genes themselves included */
    const size_t *unit;          /* of each gene */
    const bool *undecidable;     /* for each unit */
    size_t count;
    const size_t *column;
    const double *importance, *effect; /* of each of those columns */
} pl_shuffled_weights;

typedef struct {
    double *importance;   /* of each unit's copies, summed over its genes; zero if it is undecidable */
    double *own, *effect; /* each real gene's importance and effect; NaN if it was not among the columns */
} pl_evidence;

void pl_unshuffle(const pl_shuffled_weights *weights, const pl_evidence *evidence);

/* `importance` has 1 + knockoffs values for each unit, the real one first. |W| is the lead of the most important copy
 * over the mean of the others. W is positive if that copy is the real one, and zero if the lead is shared.
 * `leader` gets that copy's number, the lowest if several share the lead. */
void pl_knockoff_statistics(size_t units, size_t knockoffs, const double *importance, double *w, size_t *leader);

/* The smallest FDR at which knockoff+ selects each unit, or 1 if none below 1 does.
 *
 * Knockoffs do not count the units that have an effect but belong on another list. `misplaced`, which may be NULL, is
 * the chance that a unit leads its knockoffs and is such a one. Their expected number joins the estimate of false
 * discoveries, rounded to whole wins of a knockoff. */
pl_status pl_knockoff_filter(pl_context *context, size_t units, size_t knockoffs, const double *w,
                             const double *misplaced, double *fdr);

/* E-values whose sum over null units has a mean of at most `units` (Ren and Barber 2024). They come from the threshold
 * of knockoff+ at `level`, or from the point at which too few units are left to reach that level. */
pl_status pl_knockoff_evalues(pl_context *context, size_t units, size_t knockoffs, const double *w, double level,
                              double *evalue);

/* Scores of every test in one direction of effect, as in pl_conditional_score. A spread of zero means no test. */
typedef struct {
    const double *centre, *spread, *z;
} pl_direction;

typedef struct {
    size_t genes, tests; /* the genes are the first tests, and groups of them the rest */
    const size_t *group; /* for each gene, its group's test, or else its own */
    size_t directions;
    const pl_direction *direction;
} pl_scored_tests;

/* The filter with the count of knockoffs above a threshold replaced by its mean over all knockoffs.
 *
 * A test's W is its largest |centre + z| in any direction, among those in which z alone is significant at 5% and has
 * the sign of that sum; otherwise zero. A threshold lists the genes whose W reaches it, and the groups whose W does
 * while none of their members' does. Writes W, and the smallest FDR at which W reaches the threshold, or 1. */
pl_status pl_averaged_filter(pl_context *context, const pl_scored_tests *scored, double *w, double *fdr);

#endif
