/* What the solver needs of a penalty. Each is smooth away from zero, where its slope is the threshold that a score must
 * pass. A new penalty is one more function here. */
#ifndef PLATEAU_PENALTY_H
#define PLATEAU_PENALTY_H

#include "plateau/penalized.h"

#include <math.h>

typedef struct {
    double value, slope, curvature;
} pl_taylor;

static inline pl_taylor pl_lasso(double lambda, double size) {
    return (pl_taylor){lambda * size, lambda, 0};
}

/* Zhang (2010): the slope falls from lambda at zero to nothing at gamma * lambda. */
static inline pl_taylor pl_mcp(double lambda, double gamma, double size) {
    if (size >= gamma * lambda)
        return (pl_taylor){gamma * lambda * lambda / 2, 0, 0};
    return (pl_taylor){size * (lambda - size / (2 * gamma)), lambda - size / gamma, -1 / gamma};
}

/* Fan and Li (2001): the lasso up to lambda, and then an MCP that ends at gamma * lambda. */
static inline pl_taylor pl_scad(double lambda, double gamma, double size) {
    if (size <= lambda)
        return pl_lasso(lambda, size);
    pl_taylor beyond = pl_mcp(lambda, gamma - 1, size - lambda);
    beyond.value += lambda * lambda;
    return beyond;
}

/* The penalty of a coefficient of this size, which is not negative. */
static inline pl_taylor pl_penalty_at(const pl_penalty *penalty, double lambda, double size) {
    double sparse = lambda * penalty->alpha, ridge = lambda - sparse;
    pl_taylor at = penalty->kind == PL_MCP    ? pl_mcp(sparse, penalty->gamma, size)
                   : penalty->kind == PL_SCAD ? pl_scad(sparse, penalty->gamma, size)
                                              : pl_lasso(sparse, size);
    return (pl_taylor){at.value + ridge * size * size / 2, at.slope + ridge * size, at.curvature + ridge};
}

/* (sg(own) - sg(partner))^2 / 4 as a function of own, with sg(a) = a / (|a| + softness). At zero, the curvature is that
 * on the side of `sign`. */
static inline pl_taylor pl_disagreement_at(double own, double sign, double partner, double softness) {
    double inverse = 1 / (fabs(own) + softness);
    double gap = own * inverse - partner / (fabs(partner) + softness);
    double slope = softness * inverse * inverse, bend = -2 * sign * slope * inverse;
    return (pl_taylor){gap * gap / 4, gap * slope / 2, (slope * slope + gap * bend) / 2};
}

#endif
