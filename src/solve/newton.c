#include "solve/newton.h"

#include "base/simd.h"

#include <string.h>

enum { MOST_ITERATIONS = 400, MOST_HALVINGS = 50, MOST_IDLE = 3 };

static const double STUCK_TOLERANCE = 1e-5; /* of the decrement, once rounding hides any further gain */
static const double LARGEST_PARAMETER = 1e6;

pl_newton pl_newton_new(pl_arena *arena, pl_newton objective) {
    objective.step = PL_NEW(arena, double, objective.size);
    objective.trial = PL_NEW(arena, double, objective.size);
    return objective;
}

PL_VECTORIZED double pl_newton_trusted_share(const pl_newton *newton, const double *point) {
    const size_t size = newton->size;
    const double *step = newton->step;
    double excess = 1;
#pragma omp simd reduction(max : excess)
    for (size_t j = 0; j < size; j++) {
        double ratio = fabs(step[j]) / (2 + fabs(point[j]));
        excess = ratio > excess ? ratio : excess;
    }
    return 1 / excess;
}

bool pl_newton_advance(pl_newton *newton, double *point) {
    double share = pl_newton_trusted_share(newton, point);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++, share /= 2) {
        for (size_t j = 0; j < newton->size; j++)
            newton->trial[j] = point[j] + share * newton->step[j];
        double value = newton->value(newton->data, newton->trial);
        if (value >= newton->reached - newton->noise) {
            memcpy(point, newton->trial, newton->size * sizeof *point);
            newton->reached = value;
            return true;
        }
    }
    newton->value(newton->data, point);
    return false;
}

static bool has_diverged(size_t size, const double *point) {
    bool far = false;
    for (size_t j = 0; j < size; j++)
        far |= fabs(point[j]) > LARGEST_PARAMETER;
    return far;
}

/* Whether the most iterations, each with twice this one's gain, would not reach the rival. */
static bool is_hopeless(const pl_newton *newton) {
    return newton->rival && newton->reached + MOST_ITERATIONS * newton->decrement < *newton->rival;
}

pl_newton_stop pl_newton_maximize(pl_context *context, pl_newton *newton, double *point) {
    bool moved = true;
    int idle = 0; /* iterations since the last gain */
    newton->reached = newton->value(newton->data, point);
    for (int iteration = 0; isfinite(newton->reached); iteration++) {
        if (context && pl_progress(context, 0) != PL_OK)
            return PL_NEWTON_CANCELLED;
        bool last = !moved || idle == MOST_IDLE || iteration == MOST_ITERATIONS;
        newton->decrement = newton->direct(newton->data, iteration, newton->step);
        if (newton->decrement < newton->tolerance || ((last || idle > 0) && newton->decrement < STUCK_TOLERANCE))
            return PL_NEWTON_CONVERGED;
        if (last || !isfinite(newton->decrement) || is_hopeless(newton))
            break;
        double before = newton->reached;
        moved = pl_newton_advance(newton, point);
        idle = newton->reached > before ? 0 : idle + 1;
        if (has_diverged(newton->size, point))
            return PL_NEWTON_DIVERGED;
    }
    return PL_NEWTON_STALLED;
}
