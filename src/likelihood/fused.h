/* The rows of the mixture with proportional hazards, in few passes and without branches. With pi the chance of being
 * susceptible and H = exp(u), an event adds log(pi) + u - H, and a censoring log(1 - pi + pi exp(-H)).
 *
 * The including file defines the type `real`, EXP and LOG for it, and three limits that keep every product finite and
 * exp on its fast path: FAR_ETA, FAR_U, and FAR_HAZARD, beyond which no one who is censored is still susceptible. */
#ifndef PLATEAU_FUSED_H
#define PLATEAU_FUSED_H

#include "likelihood/rows.h"

/* All are padded. */
typedef struct {
    const real *event, *weight, *eta, *u;
    real *value, *slope[PL_PARTS], *curvature[PL_PAIRS];
    real *hazard;      /* H, up to FAR_HAZARD if censored */
    real *susceptible; /* the chance of being so, given the outcome */
} fused_rows;

PL_INLINE real within(real x, real limit) {
    return x < -limit ? -limit : x > limit ? limit : x;
}

/* A call of exp spills every register, so each has a loop of its own, and the outputs hold what lies between. */
PL_INLINE void fused_mixture(size_t padded, fused_rows r) {
    real *odds_of_cure = r.value, *survival = r.susceptible;
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        odds_of_cure[i] = EXP(-within(r.eta[i], FAR_ETA));
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        r.hazard[i] = EXP(within(r.u[i], FAR_U));
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        survival[i] = EXP(-within(r.hazard[i], FAR_HAZARD));
#pragma omp simd
    for (size_t i = 0; i < padded; i++) {
        real odds = odds_of_cure[i], d = r.event[i], w = r.weight[i];
        real H = d > 0 || r.hazard[i] < FAR_HAZARD ? r.hazard[i] : FAR_HAZARD;
        real unseen = d > 0 ? 1 : odds + survival[i], reciprocal = 1 / ((1 + odds) * unseen);
        real pi = unseen * reciprocal, q = d > 0 ? 1 : survival[i] * (1 + odds) * reciprocal, doubt = q * (1 - q);
        r.slope[PL_INCIDENCE][i] = w * (q - pi);
        r.slope[PL_LATENCY][i] = w * (d - q * H);
        r.curvature[2 * PL_INCIDENCE][i] = w * (pi * pi * odds - doubt);
        r.curvature[PL_BETWEEN][i] = w * doubt * H;
        r.curvature[2 * PL_LATENCY][i] = w * H * (q - doubt * H);
        r.hazard[i] = H;
        r.susceptible[i] = q;
        r.value[i] = pi * unseen;
    }
#pragma omp simd
    for (size_t i = 0; i < padded; i++)
        r.value[i] = LOG(r.value[i]) + r.event[i] * (r.u[i] - r.hazard[i]);
}

/* Leaves the incidence's derivatives and `susceptible` as they are. */
PL_INLINE void fused_without_cure(size_t padded, fused_rows r) {
#pragma omp simd
    for (size_t i = 0; i < padded; i++) {
        real H = EXP(within(r.u[i], FAR_U));
        r.value[i] = r.event[i] * r.u[i] - H;
        r.slope[PL_LATENCY][i] = r.weight[i] * (r.event[i] - H);
        r.curvature[2 * PL_LATENCY][i] = r.weight[i] * H;
    }
}

#endif
