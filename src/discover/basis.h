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

/* Takes the basis out of x and scales what is left to length 1. If that is mere rounding, gives zeros and false. */
static inline bool pl_take_basis_out(const pl_genes *genes, double *x) {
    int n = (int)genes->n;
    double before = cblas_ddot(n, x, 1, x, 1);
    for (size_t k = 0; k < genes->rank; k++) {
        const double *direction = genes->basis + k * genes->n;
        cblas_daxpy(n, -cblas_ddot(n, direction, 1, x, 1), direction, 1, x, 1);
    }
    double after = cblas_ddot(n, x, 1, x, 1);
    bool is_left = after > 1e-12 * before;
    cblas_dscal(n, is_left ? 1 / sqrt(after) : 0, x, 1);
    return is_left;
}

/* Skewness and excess kurtosis of values with mean zero. */
pl_gene_shape pl_shape_of(size_t n, const double *x);

#endif
