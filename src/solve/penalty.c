#include "solve/penalty.h"

#include <math.h>

static pl_taylor lasso(double lambda, double size) {
    return (pl_taylor){lambda * size, lambda, 0};
}

/* Zhang (2010): the slope falls from lambda at zero to nothing at gamma * lambda. */
static pl_taylor mcp(double lambda, double gamma, double size) {
    if (size >= gamma * lambda)
        return (pl_taylor){gamma * lambda * lambda / 2, 0, 0};
    return (pl_taylor){size * (lambda - size / (2 * gamma)), lambda - size / gamma, -1 / gamma};
}

/* Fan and Li (2001): the lasso up to lambda, and then an MCP that ends at gamma * lambda. */
static pl_taylor scad(double lambda, double gamma, double size) {
    if (size <= lambda)
        return lasso(lambda, size);
    pl_taylor beyond = mcp(lambda, gamma - 1, size - lambda);
    beyond.value += lambda * lambda;
    return beyond;
}

pl_taylor pl_penalty_at(const pl_penalty *penalty, double lambda, double size) {
    double sparse = lambda * penalty->alpha, ridge = lambda - sparse;
    pl_taylor at = penalty->kind == PL_MCP    ? mcp(sparse, penalty->gamma, size)
                   : penalty->kind == PL_SCAD ? scad(sparse, penalty->gamma, size)
                                              : lasso(sparse, size);
    return (pl_taylor){at.value + ridge * size * size / 2, at.slope + ridge * size, at.curvature + ridge};
}

pl_taylor pl_disagreement_at(double own, double sign, double partner, double softness) {
    double inverse = 1 / (fabs(own) + softness);
    double gap = own * inverse - partner / (fabs(partner) + softness);
    double slope = softness * inverse * inverse, bend = -2 * sign * slope * inverse;
    return (pl_taylor){gap * gap / 4, gap * slope / 2, (slope * slope + gap * bend) / 2};
}
