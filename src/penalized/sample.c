#include "penalized/sample.h"

#include <gsl/gsl_sort.h>
#include <math.h>

/* The geometric mean, which frees the arithmetic from the unit of time. */
static double typical_time(const pl_problem *problem) {
    double sum = 0;
    for (size_t i = 0; i < problem->outcome.n; i++)
        sum += log(problem->outcome.time[i]);
    return exp(sum / (double)problem->outcome.n);
}

pl_status pl_sample_open(pl_sample *sample, pl_context *context, pl_arena *arena, const pl_penalized_job *job,
                         bool every_row) {
    const pl_problem *problem = &job->problem;
    size_t *row = PL_NEW(arena, size_t, problem->outcome.n), *sorted = PL_NEW(arena, size_t, problem->outcome.n), n = 0;
    double *time = PL_NEW(arena, double, problem->outcome.n), *event = PL_NEW(arena, double, problem->outcome.n),
           events = 0;
    if (arena->failed)
        return pl_out_of_memory(context);
    gsl_sort_index(sorted, problem->outcome.time, 1, problem->outcome.n);
    for (size_t k = 0; k < problem->outcome.n; k++) {
        size_t i = sorted[k];
        if (every_row || !problem->held_out || problem->held_out[i] == 0) {
            time[n] = problem->outcome.time[i];
            events += event[n] = problem->outcome.event[i];
            row[n++] = i;
        }
    }
    for (size_t k = 0, next = n; next < problem->outcome.n; k++)
        if (problem->held_out[sorted[k]] != 0)
            row[next++] = sorted[k];
    if (events < 2)
        return pl_fail(context, PL_BAD_INPUT, "a fit needs at least 2 events among its training rows");

    pl_outcomes rows = {n, time, event};
    pl_baseline *baseline =
        job->baseline == PL_COX_BASELINE
            ? pl_cox_baseline(arena, rows, job->cure)
            : pl_weibull_baseline(arena, rows, typical_time(problem), job->baseline == PL_WEIBULL_BASELINE);
    *sample = (pl_sample){n, row, baseline, pl_family_new(arena, rows, baseline, job->cure, job->tolerance)};
    return sample->family ? PL_OK : pl_out_of_memory(context);
}
