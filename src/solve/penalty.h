/* What the solver needs of a penalty. Each is smooth away from zero, where its slope is the threshold that a score must
 * pass. A new penalty is one more function in penalty.c. */
#ifndef PLATEAU_PENALTY_H
#define PLATEAU_PENALTY_H

#include "plateau/penalized.h"

typedef struct {
    double value, slope, curvature;
} pl_taylor;

/* The penalty of a coefficient of this size, which is not negative. */
pl_taylor pl_penalty_at(const pl_penalty *penalty, double lambda, double size);

/* (sg(own) - sg(partner))^2 / 4 as a function of own, with sg(a) = a / (|a| + softness). At zero, the curvature is that
 * on the side of `sign`. */
pl_taylor pl_disagreement_at(double own, double sign, double partner, double softness);

#endif
