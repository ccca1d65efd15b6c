/* Taking the forced-in columns out of others. */
#ifndef PLATEAU_BASIS_H
#define PLATEAU_BASIS_H

#include "plateau/scan.h"

#include <cblas.h>
#include <math.h>

/* Genes go to threads in pieces of about this many values, and of enough genes for a product of matrices to pay. */
static inline size_t pl_genes_per_piece(const pl_genes *genes) {
    return 16 + (1 << 16) / genes->n;
}

static inline size_t pl_gene_pieces(const pl_genes *genes) {
    return (genes->count + pl_genes_per_piece(genes) - 1) / pl_genes_per_piece(genes);
}

/* Takes the basis out of x and scales what is left to length 1. If that is mere rounding, gives zeros and false.
 * `taken` is NULL, or gets x's coordinates on the basis and then the length that was left. */
static inline bool pl_take_basis_out(const pl_genes *genes, double *x, double *taken) {
    int n = (int)genes->n;
    double before = cblas_ddot(n, x, 1, x, 1);
    for (size_t k = 0; k < genes->rank; k++) {
        const double *direction = genes->basis + k * genes->n;
        double coordinate = cblas_ddot(n, direction, 1, x, 1);
        cblas_daxpy(n, -coordinate, direction, 1, x, 1);
        if (taken)
            taken[k] = coordinate;
    }
    double after = cblas_ddot(n, x, 1, x, 1);
    bool is_left = after > 1e-12 * before;
    cblas_dscal(n, is_left ? 1 / sqrt(after) : 0, x, 1);
    if (taken)
        taken[genes->rank] = sqrt(after);
    return is_left;
}

/* A gene's normal scores with the basis put back, to a float's precision. It is quicker than ranking the gene again. */
void pl_restore_scores(const pl_genes *genes, size_t gene, double *x);

/* Skewness and excess kurtosis of values with mean zero. */
pl_gene_shape pl_shape_of(size_t n, const double *x);

#endif
