#include "plateau/horizon.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* Sets the weights of the cases and the controls. The others keep zero. */
static void weigh(pl_forecast self, size_t *order, double *weight) {
    gsl_sort_index(order, self.time, 1, self.n);
    double uncensored = 1;
    for (size_t start = 0, end; start < self.n; start = end) {
        double now = self.time[order[start]], censored = 0;
        end = start;
        do {
            size_t i = order[end++];
            if (now > self.horizon || self.event[i] != 0)
                weight[i] = 1 / uncensored;
            else
                censored++;
        } while (end < self.n && self.time[order[end]] == now);
        if (censored > 0)
            uncensored *= 1 - censored / (censored + (double)(self.n - end));
    }
}

/* Lowers the threshold through the predictions, adding up the weights that it passes. */
static void trace_roc(pl_forecast self, size_t *order, const double *weight, pl_forecast_scores *scores) {
    gsl_sort_index(order, self.predicted, 1, self.n);
    double cases = 0, controls = 0;
    scores->points = 1;
    scores->threshold[0] = INFINITY;
    for (size_t k = self.n; k-- > 0;) {
        size_t i = order[k];
        *(self.time[i] <= self.horizon ? &cases : &controls) += weight[i];
        if (k == 0 || self.predicted[order[k - 1]] != self.predicted[i]) {
            scores->threshold[scores->points] = self.predicted[i];
            scores->true_positive[scores->points] = cases;
            scores->false_positive[scores->points++] = controls;
        }
    }
}

static void integrate(pl_forecast self, const double *weight, pl_forecast_scores *scores) {
    double *x = scores->false_positive, *y = scores->true_positive;
    double controls = x[scores->points - 1], cases = y[scores->points - 1];
    if (cases == 0 || controls == 0) {
        *scores = (pl_forecast_scores){.auc = NAN, .brier = NAN, .observed = NAN};
        return;
    }
    for (size_t k = 1; k < scores->points; k++) {
        x[k] /= controls;
        y[k] /= cases;
        scores->auc += (x[k] - x[k - 1]) * (y[k] + y[k - 1]) / 2;
    }
    for (size_t i = 0; i < self.n; i++) {
        double error = (self.time[i] <= self.horizon ? 1 : 0) - self.predicted[i];
        scores->brier += weight[i] * error * error / (double)self.n;
    }
    scores->observed = cases / (double)self.n;
}

pl_status pl_score_forecast(pl_context *context, pl_arena *arena, pl_forecast forecast, pl_forecast_scores *scores) {
    *scores = (pl_forecast_scores){.false_positive = PL_NEW(arena, double, forecast.n + 1),
                                   .true_positive = PL_NEW(arena, double, forecast.n + 1),
                                   .threshold = PL_NEW(arena, double, forecast.n + 1)};
    pl_arena scratch = {0};
    size_t *order = PL_NEW(&scratch, size_t, forecast.n);
    double *weight = PL_NEW(&scratch, double, forecast.n);
    bool ready = scores->false_positive && scores->true_positive && scores->threshold && order && weight;
    if (ready) {
        weigh(forecast, order, weight);
        trace_roc(forecast, order, weight, scores);
        integrate(forecast, weight, scores);
    }
    pl_arena_free(&scratch);
    return ready ? PL_OK : pl_out_of_memory(context);
}
