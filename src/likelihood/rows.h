/* Numbers for each row. Arrays from an arena are padded with zeros, as by pl_padded. */
#ifndef PLATEAU_LIKELIHOOD_ROWS_H
#define PLATEAU_LIKELIHOOD_ROWS_H

#include "base/padded.h"
#include "plateau/arena.h"
#include "plateau/problem.h"

typedef struct {
    double *part[PL_PARTS];
} pl_predictors;

/* Second derivatives are indexed by the sum of their two parts. */
enum { PL_PAIRS = 2 * PL_PARTS - 1, PL_BETWEEN = PL_INCIDENCE + PL_LATENCY };

/* A log probability, with its derivatives in the two predictors. */
typedef struct {
    double *value;
    pl_predictors slope;
    double *curvature[PL_PAIRS]; /* minus the second derivatives */
} pl_derivatives;

static inline double *pl_rows_new(pl_arena *arena, size_t n) {
    return PL_NEW(arena, double, pl_padded(n));
}

static inline pl_predictors pl_predictors_new(pl_arena *arena, size_t n) {
    return (pl_predictors){{pl_rows_new(arena, n), pl_rows_new(arena, n)}};
}

static inline pl_derivatives pl_derivatives_new(pl_arena *arena, size_t n) {
    return (pl_derivatives){pl_rows_new(arena, n),
                            pl_predictors_new(arena, n),
                            {pl_rows_new(arena, n), pl_rows_new(arena, n), pl_rows_new(arena, n)}};
}

/* The same arrays from a later place. */
static inline pl_derivatives pl_derivatives_from(pl_derivatives all, size_t first) {
    return (pl_derivatives){all.value + first,
                            {{all.slope.part[PL_INCIDENCE] + first, all.slope.part[PL_LATENCY] + first}},
                            {all.curvature[0] + first, all.curvature[1] + first, all.curvature[2] + first}};
}

PL_INLINE void pl_set_derivatives(pl_derivatives out, size_t i, double value, double by_incidence, double by_latency,
                                  double incidence, double between, double latency) {
    out.value[i] = value;
    out.slope.part[PL_INCIDENCE][i] = by_incidence;
    out.slope.part[PL_LATENCY][i] = by_latency;
    out.curvature[2 * PL_INCIDENCE][i] = incidence;
    out.curvature[PL_BETWEEN][i] = between;
    out.curvature[2 * PL_LATENCY][i] = latency;
}

#endif
