/* Newton's method with a line search, for any smooth objective whose parameters are of order one. */
#ifndef PLATEAU_NEWTON_H
#define PLATEAU_NEWTON_H

#include "plateau/arena.h"
#include "plateau/context.h"

typedef struct {
    /* The objective, or -infinity where it cannot be computed. It may move the point back within its bounds. */
    double (*value)(void *data, double *point);
    /* Fills an uphill step from the point that was valued last, and returns its product with the score there (the
     * Newton decrement: twice the gain to expect), or NaN. Iterations count from 0 in each maximization. */
    double (*direct)(void *data, int iteration, double *step);
    void *data;
    size_t size;
    double tolerance;    /* of the decrement */
    double noise;        /* how far rounding can move the objective */
    const double *rival; /* NULL, or a value found from another start; a climb with no hope of passing it stalls */
    double reached, decrement, *step, *trial;
} pl_newton;

typedef enum {
    PL_NEWTON_CONVERGED, /* to the supremum, which some parameters may reach only at infinity */
    PL_NEWTON_DIVERGED,  /* the objective rises without bound */
    PL_NEWTON_STALLED,
    PL_NEWTON_CANCELLED
} pl_newton_stop;

/* Adds the work space to an objective whose fields are set down to `noise`. Check the arena afterwards. */
pl_newton pl_newton_new(pl_arena *arena, pl_newton objective);

/* Moves the point uphill, and sets `reached`. After convergence, the objective was valued and directed last at the
 * point, and `step` is the small one that remains. Without a context it cannot be cancelled. */
pl_newton_stop pl_newton_maximize(pl_context *context, pl_newton *newton, double *point);

/* The share of `step` at which no parameter much more than doubles. A longer one could land on a distant flat. */
double pl_newton_trusted_share(const pl_newton *newton, const double *point);

/* Takes as much of `step` as does not lower the objective; after convergence, that doubles the correct digits.
 * Returns false if that is none of it. Either way the objective was valued last at the point. */
bool pl_newton_advance(pl_newton *newton, double *point);

#endif
