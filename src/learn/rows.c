#include "learn/rows.h"

#include "penalized/sample.h"

#include <math.h>

static const double TOLERANCE = 1e-9;

struct pl_row_likelihood {
    pl_sample sample;
    pl_predictors sorted;
    const double *event;
    bool cure;
};

pl_status pl_rows_open(pl_context *context, pl_arena *arena, const pl_learning *job, pl_rows *rows) {
    size_t n = job->problem.outcome.n;
    *rows = (pl_rows){.n = n, .likelihood = PL_NEW(arena, struct pl_row_likelihood, 1)};
    for (int k = 0; k < PL_PARTS; k++) {
        rows->predictor[k] = PL_NEW(arena, double, n);
        rows->residual[k] = PL_NEW(arena, double, n);
    }
    pl_predictors sorted = pl_predictors_new(arena, n);
    if (arena->failed)
        return pl_out_of_memory(context);
    *rows->likelihood =
        (struct pl_row_likelihood){.sorted = sorted, .event = job->problem.outcome.event, .cure = job->cure};
    pl_penalized_job own = {
        .problem = job->problem, .baseline = job->baseline, .cure = job->cure, .tolerance = TOLERANCE};
    return pl_sample_open(&rows->likelihood->sample, context, arena, &own, true);
}

double pl_rows_evaluate(pl_rows *rows) {
    const pl_sample *sample = &rows->likelihood->sample;
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < rows->n; i++)
            rows->likelihood->sorted.part[k][i] = rows->predictor[k][sample->row[i]];
    double loglik = pl_family_evaluate(sample->family, rows->likelihood->sorted);
    pl_predictors residual = pl_family_residuals(sample->family);
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < rows->n; i++)
            rows->residual[k][sample->row[i]] = residual.part[k][i];
    return loglik;
}

void pl_rows_accept(pl_rows *rows) {
    pl_family_accept(rows->likelihood->sample.family);
}

void pl_rows_curvature(const pl_rows *rows, pl_pair *curvature) {
    for (size_t i = 0; i < rows->n; i++) {
        double prior = rows->likelihood->cure ? 1 / (1 + exp(-rows->predictor[PL_INCIDENCE][i])) : 1;
        double posterior = fmin(1, prior + rows->residual[PL_INCIDENCE][i]), missing = posterior * (1 - posterior);
        double hazard = posterior > 1e-8 ? (rows->likelihood->event[i] - rows->residual[PL_LATENCY][i]) / posterior : 0;
        curvature[i] =
            (pl_pair){prior * (1 - prior) - missing, missing * hazard, (posterior - missing * hazard) * hazard};
    }
}

void pl_rows_report(const pl_rows *rows, pl_arena *arena, pl_offset_fit *fit) {
    const pl_sample *sample = &rows->likelihood->sample;
    fit->baseline_size = sample->baseline->reported;
    fit->event_time = sample->baseline->event_time;
    fit->baseline = PL_NEW(arena, double, fit->baseline_size);
    if (fit->baseline)
        sample->baseline->report(sample->baseline, pl_family_theta(sample->family), fit->baseline);
}
