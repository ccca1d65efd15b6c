#include "solve/profile.h"

#include <string.h>

static double value_at(void *data, double *theta) {
    pl_profile *self = data;
    return self->likelihood->call->evaluate(self->likelihood, self->at, theta);
}

PL_VECTORIZED static double direct(void *data, int iteration, double *step) {
    (void)iteration;
    pl_profile *self = data;
    pl_likelihood *likelihood = self->likelihood;
    likelihood->call->score(likelihood, self->score);
    if (!likelihood->call->inform(likelihood, 1) && !likelihood->call->inform(likelihood, 0))
        return NAN;
    likelihood->call->solve(likelihood, memcpy(step, self->score, likelihood->size * sizeof *step));
    double decrement = 0;
#pragma omp simd reduction(+ : decrement)
    for (size_t k = 0; k < likelihood->size; k++)
        decrement += step[k] * self->score[k];
    return decrement;
}

pl_profile *pl_profile_new(pl_arena *arena, pl_likelihood *likelihood, double tolerance) {
    size_t size = likelihood->size;
    double rows = likelihood->total_weight, *small = PL_NEW(arena, double, 3 * size);
    pl_profile *self = PL_NEW(arena, pl_profile, 1);
    pl_newton newton =
        pl_newton_new(arena, (pl_newton){value_at, direct, self, size,
                                         .tolerance = 2 * fmin(tolerance / 10, 1e-7) * rows, .noise = 1e-14 * rows});
    if (arena->failed)
        return NULL;
    *self = (pl_profile){likelihood, small, small + size, .score = small + 2 * size, .newton = newton};
    self->intercept = pl_likelihood_start(likelihood, self->accepted);
    return self;
}

double pl_profile_evaluate(pl_profile *self, pl_predictors predictors) {
    pl_likelihood *likelihood = self->likelihood;
    self->at = predictors;
    if (likelihood->jump)
        likelihood->call->guess(likelihood, predictors, self->theta);
    else
        memcpy(self->theta, self->accepted, likelihood->size * sizeof *self->theta);
    if (pl_newton_maximize(NULL, &self->newton, self->theta) != PL_NEWTON_CONVERGED)
        return -INFINITY;
    /* The last, small step is taken to first order, which spares an evaluation. */
    for (size_t k = 0; k < likelihood->size; k++)
        self->theta[k] += self->newton.step[k];
    likelihood->call->expand(likelihood, self->newton.step, likelihood->rows.slope);
    return self->newton.reached + self->newton.decrement / 2;
}

void pl_profile_accept(pl_profile *self) {
    memcpy(self->accepted, self->theta, self->likelihood->size * sizeof *self->theta);
}

void pl_profile_curve(pl_profile *self, int part, const double *x, pl_predictors product) {
    pl_likelihood *likelihood = self->likelihood;
    pl_predictors change = {{NULL, NULL}};
    change.part[part] = (double *)x;
    pl_likelihood_curve(likelihood, change, product);
    likelihood->call->collect(likelihood, change, self->score);
    likelihood->call->solve(likelihood, self->score);
    likelihood->call->expand(likelihood, self->score, product);
}
