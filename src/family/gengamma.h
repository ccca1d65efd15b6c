/* The generalized gamma distribution: u = log(q^2 G) / q for G ~ Gamma(1 / q^2), and standard normal at q = 0. */
#ifndef PLATEAU_GENGAMMA_H
#define PLATEAU_GENGAMMA_H

#include "plateau/latency.h"

pl_log_function pl_gengamma_density, pl_gengamma_survival;

/* A gamma variable of shape k is the case whose q and scale are both 1 / sqrt(k). These take log(k) for q. */
pl_log_function pl_gamma_density, pl_gamma_survival;

#endif
