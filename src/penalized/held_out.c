#include "penalized/held_out.h"

#include <math.h>

pl_status pl_held_out_open(pl_held_out *held, pl_context *context, pl_arena *arena, const pl_penalized_job *job) {
    const pl_problem *problem = &job->problem;
    *held = (pl_held_out){.predictors = pl_predictors_new(arena, problem->outcome.n),
                          .everyones_predictors = pl_predictors_new(arena, problem->outcome.n)};
    pl_status status = pl_sample_open(&held->everyone, context, arena, job, true);
    double *time = PL_NEW(arena, double, problem->outcome.n), *event = PL_NEW(arena, double, problem->outcome.n);
    if (status != PL_OK)
        return status;
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t k = 0; k < problem->outcome.n; k++) {
        size_t i = held->everyone.row[k];
        if (problem->held_out[i] != 0) {
            time[held->count] = problem->outcome.time[i];
            event[held->count++] = problem->outcome.event[i];
        }
    }
    held->ranking = pl_ranking_new(arena, held->count, time, event, problem->cutoff);
    return held->ranking ? PL_OK : pl_out_of_memory(context);
}

static double mean_loglik(pl_held_out *held, const pl_descent *descent) {
    const pl_sample *everyone = &held->everyone;
    const double *is_held = descent->active.job->problem.held_out;
    for (int part = 0; part < PL_PARTS; part++) {
        const double *unseen = held->predictors.part[part], *seen = descent->predictors.part[part];
        for (size_t k = 0; k < everyone->n; k++)
            held->everyones_predictors.part[part][k] = is_held[everyone->row[k]] != 0 ? *unseen++ : *seen++;
    }
    double loglik = everyone->baseline->update ? pl_family_evaluate(everyone->family, held->everyones_predictors)
                                               : pl_family_evaluate_at(everyone->family, held->everyones_predictors,
                                                                       pl_family_theta(descent->active.family));
    if (isfinite(loglik))
        pl_family_accept(everyone->family);
    return (loglik - descent->loglik) / (double)held->count;
}

double pl_held_out_score(pl_held_out *held, pl_descent *descent) {
    const pl_penalized_job *job = descent->active.job;
    pl_descent_predict(descent, true, held->predictors);
    if (job->problem.criterion == PL_BY_LOGLIK)
        return mean_loglik(held, descent);
    double *incidence = held->predictors.part[PL_INCIDENCE], *latency = held->predictors.part[PL_LATENCY];
    const double *risk = descent->active.terms->part[PL_LATENCY].count > 0 ? latency : incidence;
    if (job->problem.criterion == PL_BY_HARRELL_C || !job->cure)
        return pl_concordance(held->ranking, risk, NULL);
    for (size_t i = 0; i < held->count; i++)
        incidence[i] = 1 / (1 + exp(-incidence[i]));
    return pl_concordance(held->ranking, risk, incidence);
}
