/* What the estimators and the tests of this folder share. */
#ifndef PLATEAU_CURVES_H
#define PLATEAU_CURVES_H

#include "plateau/survival.h"
#include "survival/timeline.h"

/* A curve of zeros. Check the arena afterwards. */
pl_curve pl_new_curve(pl_arena *arena, size_t count);

/* The outcome's timeline, and its Kaplan-Meier curve with Greenwood's error. Returns false if there is no memory. */
bool pl_product_limit(pl_arena *arena, const pl_outcome *outcome, pl_timeline *line, pl_curve *curve);

/* A test of zeros. Check the arena afterwards. */
pl_group_test pl_new_group_test(pl_arena *arena, size_t groups);

/* Sets chi2 and df from the rest. */
pl_status pl_finish_group_test(pl_context *context, pl_arena *arena, size_t groups, pl_group_test *test);

/* Adds scale * vector * vector' to a square matrix. */
static inline void pl_add_outer(size_t count, double scale, const double *vector, double *matrix) {
    for (size_t g = 0; g < count; g++)
        for (size_t h = 0; h < count; h++)
            matrix[g * count + h] += scale * vector[g] * vector[h];
}

/* The degrees of freedom of a sandwich variance, the sum of the squares of these values, if each square has one. Where
 * a few units dominate, Student's law on so many makes up for the sandwich being both noisy and too small. */
static inline double pl_sandwich_degrees(size_t count, const double *values, size_t stride) {
    double squares = 0, fourths = 0;
    for (size_t i = 0; i < count; i++) {
        double square = values[i * stride] * values[i * stride];
        squares += square;
        fourths += square * square;
    }
    return fourths > 0 ? squares * squares / fourths : (double)count;
}

#endif
