/* Chooses s, where 2 s[j] is the variance of the difference between standardized column j and its knockoff. The larger
 * it is, the easier the two are to tell apart. For m copies, S = diag(s) must keep (1 + 1/m) P^-1 - S positive. */
#ifndef PLATEAU_KNOCKOFF_SEPARATION_H
#define PLATEAU_KNOCKOFF_SEPARATION_H

#include "knockoff/gaussian/precision.h"

/* The share of that limit that is used: the eigenvalues of S P / (1 + 1/m) end at about this. */
#define PL_FEASIBLE_SHARE 0.95

/* Each s[j] is the largest that the others allow, divided by this. It is near 1 + 1/m, the value of greatest entropy.
 */
double pl_separation_stretch(size_t copies);

/* Close to the s of greatest entropy (Gimenez and Zou 2019). */
pl_status pl_entropy_separation(pl_context *context, const pl_precision *precision, size_t copies, uint64_t seed,
                                double *s);

#endif
