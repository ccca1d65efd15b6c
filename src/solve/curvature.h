/* Newton steps from a dense information matrix that need not be positive definite. */
#ifndef PLATEAU_CURVATURE_H
#define PLATEAU_CURVATURE_H

#include "plateau/arena.h"

/* Matrices are size x size, stored by column. */
typedef struct {
    size_t size;
    double *information; /* the caller fills its lower triangle */
    double *root;        /* times its own transpose, the inverse of the information */
    double *eigenvalues, *work;
} pl_curvature;

/* Check the arena afterwards. */
pl_curvature pl_curvature_new(pl_arena *arena, size_t size);

/* Gives a parameter a row and a column of the identity, so that without a score it stays where it is. */
void pl_curvature_hold(pl_curvature *self, size_t parameter);

/* Sets the root. Where the objective is not concave, each curvature's size stands in for it, which still leads uphill.
 * Returns false if the information is not finite. */
bool pl_curvature_invert(pl_curvature *self);

/* Sets the root from the eigenvectors, the flattest first, taking each eigenvalue as at least `least`. */
bool pl_curvature_decompose(pl_curvature *self, double least);

/* step = inverse * score. Returns the Newton decrement, score . step. The two may be one array. */
double pl_curvature_step(const pl_curvature *self, const double *score, double *step);

#endif
