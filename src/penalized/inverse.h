/* An approximation B of the inverse Hessian over the non-zero coefficients. It is always positive definite, and is
 * carried along the path: exact when renewed, bordered as coefficients enter, and corrected by each step (BFGS).
 * Every change takes time of the order of its size. Errors in it cost iterations, never accuracy.
 *
 * Vectors passed in must be padded with zeros, as by pl_whole_lines. */
#ifndef PLATEAU_INVERSE_H
#define PLATEAU_INVERSE_H

#include "plateau/arena.h"

typedef struct {
    size_t size, capacity;
    double **row;     /* of B; zero beyond the size */
    double **hessian; /* rows for the caller to fill before a renewal; pl_inverse_step overwrites them */
    double *scratch[2];
} pl_inverse;

/* Makes room for this size, or returns false without memory. */
bool pl_inverse_reserve(pl_inverse *inverse, pl_arena *arena, size_t size);

/* Inverts the lower triangle of `hessian` with `extra` added to its diagonal. Returns false, leaving B useless, unless
 * that is positive definite. */
bool pl_inverse_renew(pl_inverse *inverse, size_t size, const double *extra);

/* Adds a last coefficient, given the Hessian's entries between it and the others, and its own. */
void pl_inverse_append(pl_inverse *inverse, const double *between, double own);

/* Removes a coefficient. The last takes its place. */
void pl_inverse_remove(pl_inverse *inverse, size_t place);

/* Learns that this step changed the gradient by `change`, which must have a positive product with it. */
void pl_inverse_learn(pl_inverse *inverse, const double *step, const double *change);

/* The Newton step -B gradient, bent so that no coefficient with a sign crosses zero: one that would is pinned, with a
 * step of exactly -value, and the others go on to their best given that. The result is downhill. */
void pl_inverse_step(pl_inverse *inverse, const double *gradient, const double *value, const double *sign,
                     double *step);

#endif
