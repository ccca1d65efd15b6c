#include "learn/rows.h"

#include <string.h>

static const double TOLERANCE = 1e-9;

pl_status pl_rows_open(pl_context *context, pl_arena *arena, const pl_learning *job, pl_rows *rows) {
    const pl_outcome *outcome = &job->problem.outcome;
    pl_clock *clock = PL_NEW(arena, pl_clock, 1);
    pl_predictors predictors = pl_predictors_new(arena, outcome->n);
    if (arena->failed)
        return pl_out_of_memory(context);
    *clock = pl_clock_of(&job->model, outcome);
    pl_likelihood *likelihood;
    pl_status status = pl_likelihood_open(context, arena, clock, outcome, (pl_likelihood_options){0}, &likelihood);
    if (status != PL_OK)
        return status;
    *rows = (pl_rows){
        .n = outcome->n, .subject = outcome->subject, .profile = pl_profile_new(arena, likelihood, TOLERANCE)};
    for (int k = 0; k < PL_PARTS; k++) {
        rows->predictor[k] = predictors.part[k];
        rows->residual[k] = likelihood->rows.slope.part[k];
    }
    return rows->profile ? PL_OK : pl_out_of_memory(context);
}

double pl_rows_evaluate(pl_rows *rows) {
    return pl_profile_evaluate(rows->profile,
                               (pl_predictors){{rows->predictor[PL_INCIDENCE], rows->predictor[PL_LATENCY]}});
}

void pl_rows_accept(pl_rows *rows) {
    pl_profile_accept(rows->profile);
}

void pl_rows_curvature(const pl_rows *rows, pl_pair *curvature) {
    pl_likelihood *likelihood = rows->profile->likelihood;
    likelihood->call->inform(likelihood, 1);
    double *const *observed = likelihood->rows.curvature;
    for (size_t i = 0; i < rows->n; i++)
        curvature[i] = (pl_pair){observed[2 * PL_INCIDENCE][i], observed[PL_BETWEEN][i], observed[2 * PL_LATENCY][i]};
}

void pl_rows_report(const pl_rows *rows, pl_arena *arena, pl_offset_fit *fit) {
    const pl_likelihood *likelihood = rows->profile->likelihood;
    fit->baseline_size = likelihood->size;
    fit->event_time = likelihood->jump;
    fit->baseline = PL_NEW(arena, double, fit->baseline_size);
    if (fit->baseline)
        pl_likelihood_report(likelihood, rows->profile->theta, fit->baseline);
}
