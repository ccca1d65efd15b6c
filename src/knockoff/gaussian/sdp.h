/* The semidefinite program of Candes et al. (2018), by coordinate ascent on a barrier (Askari et al. 2021). */
#ifndef PLATEAU_KNOCKOFF_SDP_H
#define PLATEAU_KNOCKOFF_SDP_H

#include "plateau/context.h"

/* Maximizes sum(s), with s from 0 to 1, while bound - diag(s) stays positive definite. bound is p x p; its lower
 * triangle is read, and its eigenvalues are at least `least`, which is positive. */
pl_status pl_sdp_separation(pl_context *context, size_t p, const double *bound, double least, double *s);

#endif
