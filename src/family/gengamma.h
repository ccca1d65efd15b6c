/* The generalized gamma distribution: u = log(q^2 G) / q for G ~ Gamma(1 / q^2), and standard normal at q = 0. */
#ifndef PLATEAU_GENGAMMA_H
#define PLATEAU_GENGAMMA_H

#include "plateau/latency.h"

pl_log_function pl_gengamma_density, pl_gengamma_survival;

#endif
