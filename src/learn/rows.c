#include "learn/rows.h"

#include <cblas.h>
#include <string.h>

static const double TOLERANCE = 1e-9;

static void find_patients(pl_arena *arena, const double *subject, pl_rows *rows) {
    size_t subjects = (size_t)subject[cblas_idamax((int)rows->n, subject, 1)] + 1;
    size_t *first = PL_NEW(arena, size_t, subjects), *count = PL_NEW(arena, size_t, subjects);
    rows->first = PL_NEW(arena, size_t, rows->n), rows->siblings = PL_NEW(arena, size_t, rows->n);
    for (size_t i = rows->n; i-- > 0 && !arena->failed;)
        first[(size_t)subject[i]] = i, rows->patients += count[(size_t)subject[i]]++ == 0;
    for (size_t i = 0; i < rows->n && !arena->failed; i++)
        rows->first[i] = first[(size_t)subject[i]], rows->siblings[i] = count[(size_t)subject[i]];
}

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
    *rows = (pl_rows){.n = outcome->n,
                      .patients = outcome->subject ? 0 : outcome->n,
                      .profile = pl_profile_new(arena, likelihood, TOLERANCE)};
    for (int k = 0; k < PL_PARTS; k++) {
        rows->predictor[k] = predictors.part[k];
        rows->residual[k] = likelihood->rows.slope.part[k];
    }
    if (outcome->subject)
        find_patients(arena, outcome->subject, rows);
    return arena->failed ? pl_out_of_memory(context) : PL_OK;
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
    memset(curvature, 0, rows->n * sizeof *curvature);
    for (size_t i = 0; i < rows->n; i++) {
        pl_pair *sum = &curvature[rows->first ? rows->first[i] : i];
        double share = rows->first ? 1 / (double)rows->siblings[i] : 1;
        sum->incidence += share * observed[2 * PL_INCIDENCE][i];
        sum->between += share * observed[PL_BETWEEN][i];
        sum->latency += share * observed[2 * PL_LATENCY][i];
    }
    for (size_t i = 0; i < rows->n && rows->first; i++)
        curvature[i] = curvature[rows->first[i]];
}

void pl_rows_report(const pl_rows *rows, pl_arena *arena, pl_offset_fit *fit) {
    const pl_likelihood *likelihood = rows->profile->likelihood;
    fit->baseline_size = likelihood->size;
    fit->event_time = likelihood->jump;
    fit->baseline = PL_NEW(arena, double, fit->baseline_size);
    if (fit->baseline)
        pl_likelihood_report(likelihood, rows->profile->theta, fit->baseline);
}
