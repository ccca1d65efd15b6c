/* How well predictions foretell an event by a fixed time, the horizon.
 *
 * Cases have an event at or before the horizon, and controls are followed beyond it. The rest are censored too early
 * to tell, so each case and control is weighted by the inverse of its chance of being seen (IPCW). That chance comes
 * from the Kaplan-Meier curve of the censorings, in which events leave first at a tied time. */
#ifndef PLATEAU_HORIZON_H
#define PLATEAU_HORIZON_H

#include "plateau/arena.h"
#include "plateau/context.h"

typedef struct {
    size_t n;
    const double *time, *event;
    const double *predicted; /* the chance of an event by the horizon */
    double horizon;
} pl_forecast;

typedef struct {
    double auc;      /* tied predictions earn half */
    double brier;    /* the mean squared error of the predictions */
    double observed; /* the weighted share of cases, which equals one minus the Kaplan-Meier curve */
    size_t points;   /* of the ROC curve, from (0, 0) to (1, 1) */
    double *false_positive, *true_positive;
    double *threshold; /* the least prediction that counts as positive at each point; infinite at the first */
} pl_forecast_scores;

/* Takes O(n log n). No value may be NaN. Without both a case and a control, the scores are NaN and there are no
 * points. */
pl_status pl_score_forecast(pl_context *context, pl_arena *arena, pl_forecast forecast, pl_forecast_scores *scores);

#endif
