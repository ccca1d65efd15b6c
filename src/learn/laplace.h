/* What the normal approximation at a latent model's mode tells. */
#ifndef PLATEAU_LAPLACE_H
#define PLATEAU_LAPLACE_H

#include "learn/latent.h"

typedef struct {
    double log_evidence;
    double parameters;          /* effective, beyond the forced-in ones */
    double *held_out[PL_PARTS]; /* the caller's: each row's gene score, had its outcome been unknown */
} pl_laplace;

/* The model must be at its mode. */
pl_status pl_approximate(pl_context *context, const pl_latent *model, pl_laplace *found);

#endif
