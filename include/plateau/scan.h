/* One score test a gene, against residuals of the model without genes.
 *
 * The null hypothesis is that a gene is independent of the outcome, given the forced-in variables. The residuals are
 * held fixed and the gene is taken as random, so a wrong model for the outcome costs power but not validity. */
#ifndef PLATEAU_SCAN_H
#define PLATEAU_SCAN_H

#include "plateau/arena.h"
#include "plateau/columns.h"
#include "plateau/context.h"
#include "plateau/outcome.h"

/* The shape of a gene's normal scores, beyond that of scores without ties. */
typedef struct {
    float skewness, kurtosis;
} pl_gene_shape;

/* Genes as normal scores, with the forced-in columns taken out. */
typedef struct {
    size_t n, count;
    size_t rank;   /* of a constant and the forced-in columns */
    double *basis; /* n x rank, orthonormal, spanning them */
    float *scores; /* n x count; each has length 1, or is zero if the basis explains the gene */
    double *taken; /* (rank + 1) x count: each gene's coordinates on the basis, and the length that was left */
    bool *testable;
    pl_gene_shape *shape;
    double *step; /* the standard deviations that an effect is for: 1, or the distance between a gene's two values */
    pl_columns source; /* the caller's columns, which must outlive this */
} pl_genes;

/* All values are finite. The arrays lie in the arena. */
pl_status pl_genes_prepare(pl_context *context, pl_arena *arena, size_t n, pl_columns columns, pl_columns forced,
                           pl_genes *genes);

/* Some of the genes, each with a weight. */
typedef struct {
    size_t count;
    const size_t *member;
    const double *weight; /* NULL for 1 */
} pl_gene_set;

/* For each set, fills n values with the weighted mean of its genes' normal scores, forced-in columns left in. */
pl_status pl_set_scores(pl_context *context, const pl_genes *genes, size_t count, const pl_gene_set *sets,
                        double *const *scores);

typedef struct {
    const double *residual;
    const double *spread; /* NULL, or a column beside the forced-in ones that the residual's variance may follow */
    /* Filled with one value a gene, NaN if it cannot be tested. */
    double *z;      /* the normal deviate with the score's tail probability */
    double *square; /* what the gene adds to a set's statistic; its mean is 1 by chance */
} pl_score_test;

pl_status pl_scan(pl_context *context, const pl_genes *genes, size_t count, const pl_score_test *tests);

typedef struct {
    pl_outcome outcome;
    const size_t *patient; /* of each of its rows; NULL if the rows are the patients */
    pl_columns forced;     /* by row */
    const double *start;   /* their standardized coefficients without any gene */
    const double *z;       /* of every gene's Cox score, from which its fit starts */
    bool robust;
    size_t count;
    const size_t *gene;
} pl_effects_job;

/* Adds each of the job's genes in turn to the Cox model of the forced-in columns. Gives its log hazard ratio for one
 * standard deviation of its normal scores, and the variance; NaN if it is infinite, as when no carrier has an event. */
pl_status pl_gene_effects(pl_context *context, const pl_genes *genes, const pl_effects_job *job, double *estimate,
                          double *variance);

/* The results have one value a set, NaN if none of its genes can be tested. */
typedef struct {
    const double *square;
    const double *z;    /* needed for `stands_out` */
    double *associated; /* the chance of a sum of squares as large as the set's, given its genes' correlation */
    /* NULL, or the p-value for its scores being larger than the other genes', or further to one side. That must hold
     * against three kinds of chance: of any association, of drawing other genes, and of other patients. */
    double *stands_out;
} pl_set_test;

/* The sets' weights are not used. */
pl_status pl_test_sets(pl_context *context, const pl_genes *genes, size_t set_count, const pl_gene_set *sets,
                       size_t test_count, const pl_set_test *tests);

#endif
