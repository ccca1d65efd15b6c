/* Symmetric tridiagonal systems. LAPACK's take twice as long, since they divide in every solve. */
#ifndef PLATEAU_TRIDIAGONAL_H
#define PLATEAU_TRIDIAGONAL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double *diagonal;
    double *beside; /* entry k joins rows k and k + 1 */
} pl_tridiagonal;

/* Factors a matrix of size >= 1 as L D L', with D inverted. Returns false unless it is positive definite. */
static inline bool pl_tridiagonal_factor(size_t size, pl_tridiagonal matrix, pl_tridiagonal factors) {
    double pivot = matrix.diagonal[0];
    for (size_t k = 0; k + 1 < size && pivot > 0; k++) {
        double beside = matrix.beside[k], inverse = 1 / pivot;
        factors.diagonal[k] = inverse;
        factors.beside[k] = beside * inverse;
        pivot = matrix.diagonal[k + 1] - beside * beside * inverse;
    }
    factors.diagonal[size - 1] = 1 / pivot;
    return pivot > 0;
}

/* Divides x by the matrix that was factored. */
static inline void pl_tridiagonal_solve(size_t size, pl_tridiagonal factors, double *x) {
    double carried = x[0];
    for (size_t k = 1; k < size; k++)
        x[k] = carried = x[k] - factors.beside[k - 1] * carried;
    x[size - 1] = carried *= factors.diagonal[size - 1];
    for (size_t k = size - 1; k-- > 0;)
        x[k] = carried = x[k] * factors.diagonal[k] - factors.beside[k] * carried;
}

#endif
