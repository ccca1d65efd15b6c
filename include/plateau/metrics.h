/* How well predictions rank a cohort: Harrell's C, the cure-weighted C and the imputation AUC of Fu et al. (2022).
 *
 * A pair (i, j) counts if i has an event before j's time, or at the time when j is censored. Tied predictions earn
 * half. A subject's cure label is 1 after an event, 0 if censored after the cutoff, and otherwise its predicted chance
 * of being susceptible. */
#ifndef PLATEAU_METRICS_H
#define PLATEAU_METRICS_H

#include "plateau/arena.h"

/* A cohort prepared for scoring. It remembers its last ranking, so only one thread may use it at a time. */
typedef struct pl_ranking pl_ranking;

/* Keeps no pointer to time or event. Returns NULL without memory. */
pl_ranking *pl_ranking_new(pl_arena *arena, size_t n, const double *time, const double *event, double cutoff);

/* The share of pairs in which the earlier event has the higher risk, each weighted by the later subject's cure label,
 * or equally (Harrell's C) if susceptible is NULL. NaN if no pair has weight. Predictions must not be NaN. Takes O(n
 * log n), and O(n) when the risks have barely moved since the last call, as along a path. */
double pl_concordance(pl_ranking *ranking, const double *risk, const double *susceptible);

/* The AUC of the predicted chance of being susceptible against the cure labels, over all pairs, i = j included.
 * NaN if the labels are all 0 or all 1. Takes O(n log n). */
double pl_imputed_auc(pl_ranking *ranking, const double *susceptible);

#endif
