#include "solve/held_out.h"

#include "likelihood/cure.h"

pl_status pl_held_out_open(pl_held_out *held, pl_context *context, pl_arena *arena, const pl_problem *problem,
                           const pl_likelihood *fitted, double tolerance) {
    const pl_outcome *outcome = &problem->outcome;
    *held = (pl_held_out){problem, fitted->clock, .row = PL_NEW(arena, size_t, outcome->n),
                          .weight = pl_rows_new(arena, outcome->n)};
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t i = 0; i < outcome->n; i++)
        if (problem->held_out[i] != 0) {
            held->row[held->count++] = i;
            held->total_weight += held->weight[i] = outcome->weight ? outcome->weight[i] : 1;
        }
    if (problem->criterion != PL_BY_LOGLIK) {
        pl_outcome unseen = pl_outcome_take(arena, outcome, held->count, held->row);
        held->eta = pl_rows_new(arena, held->count);
        held->risk = pl_rows_new(arena, held->count);
        held->zeros = pl_rows_new(arena, held->count);
        held->chance = pl_derivatives_new(arena, held->count);
        if (!arena->failed)
            return pl_ranking_open(context, arena, &unseen, problem->cutoff, &held->ranking);
    } else if (fitted->outcome.n < outcome->n) {
        pl_likelihood *all;
        pl_status status = pl_likelihood_open(context, arena, held->clock, outcome, (pl_likelihood_options){0}, &all);
        if (status != PL_OK)
            return status;
        held->everyone = pl_profile_new(arena, all, tolerance);
    }
    return arena->failed ? pl_out_of_memory(context) : PL_OK;
}

PL_VECTORIZED static double concordance(pl_held_out *held, pl_predictors predictors) {
    const pl_part *latency = &held->problem->part[PL_LATENCY];
    const pl_model *model = &held->clock->model;
    int ranked = latency->forced.count + latency->candidates.count > 0 ? PL_LATENCY : PL_INCIDENCE;
    for (size_t k = 0; k < held->count; k++) {
        held->eta[k] = predictors.part[PL_INCIDENCE][held->row[k]];
        held->risk[k] = predictors.part[ranked][held->row[k]];
    }
    pl_rank(held->ranking, held->risk);
    if (held->problem->criterion == PL_BY_HARRELL_C || !pl_model_has_cure(model))
        return pl_concordance(held->ranking, NULL);
    double *susceptible = held->chance.value;
    model->cure->chance[PL_PENDING](pl_padded(held->count), held->eta, held->zeros, held->chance);
#pragma omp simd
    for (size_t k = 0; k < pl_padded(held->count); k++) /* a tail would round differently, and break ties */
        susceptible[k] = exp(susceptible[k]);
    return pl_concordance(held->ranking, susceptible);
}

PL_VECTORIZED double pl_held_out_score(pl_held_out *held, const pl_likelihood *fitted, pl_predictors predictors,
                                       double *theta, double loglik) {
    if (held->ranking)
        return concordance(held, predictors);
    if (held->everyone && fitted->jump)
        return (pl_profile_evaluate(held->everyone, predictors) - loglik) / held->total_weight;
    if (held->everyone) {
        fitted = held->everyone->likelihood;
        fitted->call->evaluate(held->everyone->likelihood, predictors, theta);
    }
    double mean = pl_dot(pl_padded(fitted->outcome.n), held->weight, fitted->rows.value) / held->total_weight;
    return isnan(mean) ? -INFINITY : mean;
}
