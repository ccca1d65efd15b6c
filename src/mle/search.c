#include "mle/model.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* The intercept that stands for a cure fraction of zero. */
static const double ALL_SUSCEPTIBLE = 40;

/* Likelihoods closer than this are the same maximum. */
static const double SAME_LOGLIK = 1e-6;

typedef struct {
    pl_context *context;
    mle_model model;
    mle_newton newton;
    double *start;
    pl_status status;
} search;

/* The best points found so far. */
typedef struct {
    mle_point without_cure, with_cure;
} optima;

static optima new_optima(pl_arena *arena, size_t count) {
    return (optima){{PL_NEW(arena, double, count), -INFINITY, PL_MLE_STALLED},
                    {PL_NEW(arena, double, count), -INFINITY, PL_MLE_STALLED}};
}

static double *start_at(search *self, const double *theta) {
    return memcpy(self->start, theta, self->model.count * sizeof *theta);
}

/* Climbs from the start, and keeps the result if it is the best. A maximum beats any failure. */
static void climb(search *self, bool cure, mle_point *best) {
    mle_point point = {self->start, -INFINITY, PL_MLE_STALLED};
    self->model.cure = cure;
    if (self->status == PL_OK)
        self->status = pl_mle_climb(self->context, &self->model, &self->newton, &point);
    if (point.outcome < best->outcome ||
        (point.outcome == best->outcome && point.loglik > best->loglik + SAME_LOGLIK)) {
        memcpy(best->theta, point.theta, self->model.count * sizeof *point.theta);
        *best = (mle_point){best->theta, point.loglik, point.outcome};
    }
}

/* A start without covariate effects, at which the first `rows` rows' cumulative hazards add up to the events. */
static double *start_plain(search *self, size_t rows) {
    const mle_model *model = &self->model;
    const double *log_time = model->x + model->slope * model->n;
    double latest = 0, sum = 0;
    for (size_t i = 0; i < rows; i++)
        latest = fmax(latest, log_time[i]);
    double slope = model->family->unit_shape || latest < 2 ? 1 : 2 / latest;
    for (size_t i = 0; i < rows; i++)
        sum += exp(slope * (log_time[i] - latest));
    memset(self->start, 0, model->count * sizeof *self->start);
    self->start[model->slope] = slope;
    self->start[model->location] = log((double)model->events / sum) - slope * latest;
    return self->start;
}

/* A mixture's likelihood can have two peaks, so one start takes the censored as mostly cured, and one as mostly not. */
static void search_plain(search *self, bool cure, optima *best) {
    const mle_model *model = &self->model;
    start_plain(self, model->n);
    climb(self, false, &best->without_cure);
    if (!cure)
        return;
    double events = (double)model->events, censored = (double)(model->n - model->events);
    start_plain(self, model->events)[0] = log((events + 0.5) / (0.8 * censored + 0.5));
    climb(self, true, &best->with_cure);
    if (best->without_cure.outcome == PL_MLE_MAXIMUM) {
        start_at(self, best->without_cure.theta)[0] = 2;
        climb(self, true, &best->with_cure);
    }
}

/* Starting from each special case's maximum ensures that the wider family fits at least as well. */
static void search_from_special_cases(search *self, pl_arena *arena, bool cure, optima *best) {
    const pl_latency *family = self->model.family;
    for (size_t k = 0; k < family->special_cases; k++) {
        optima simple = new_optima(arena, self->model.count);
        if (arena->failed) {
            self->status = pl_out_of_memory(self->context);
            return;
        }
        self->model.family = family->special_case[k].family;
        search_plain(self, cure, &simple);
        self->model.family = family;
        start_at(self, simple.without_cure.theta)[self->model.q] = family->special_case[k].q;
        climb(self, false, &best->without_cure);
        if (!cure)
            continue;
        start_at(self, simple.with_cure.theta)[self->model.q] = family->special_case[k].q;
        climb(self, true, &best->with_cure);
        if (self->start[0] < 5)
            continue;
        /* From the boundary there is no slope back to a cure that only the wider family sees. */
        start_at(self, best->without_cure.theta)[0] = 2;
        climb(self, true, &best->with_cure);
    }
}

/* From the working location and slope to log(rate) and log(shape), by the delta method. */
static void to_rate_and_shape(const mle_model *model, pl_mle *fit) {
    int count = (int)model->count;
    double location = fit->estimate[model->location], slope = fit->estimate[model->slope];
    double shape = slope / model->spread;
    fit->estimate[model->location] = location / shape - model->centre;
    fit->estimate[model->slope] = log(shape);
    const int strides[][2] = {{1, count}, {count, 1}}; /* the rows, then the columns */
    for (int side = 0; side < 2; side++) {
        int across = strides[side][0], along = strides[side][1];
        double *of_rate = fit->covariance + model->location * across, *of_shape = of_rate + across;
        cblas_dscal(count, 1 / slope, of_shape, along);
        cblas_daxpy(count, -location, of_shape, along, of_rate, along);
        cblas_dscal(count, 1 / shape, of_rate, along);
    }
}

static void report(search *self, bool cure, const optima *best, pl_mle *fit) {
    mle_model *model = &self->model;
    bool plain_fits = best->without_cure.outcome == PL_MLE_MAXIMUM;
    bool boundary = cure && plain_fits && best->with_cure.loglik < best->without_cure.loglik + SAME_LOGLIK;
    model->cure = cure && !boundary;
    const mle_point *point = model->cure ? &best->with_cure : &best->without_cure;
    fit->outcome = boundary ? PL_MLE_NO_CURE : point->outcome;
    fit->loglik = point->loglik;
    fit->loglik_without_cure = plain_fits ? best->without_cure.loglik : NAN;
    if (point->outcome == PL_MLE_MAXIMUM && !pl_mle_covariance(model, &self->newton, point->theta, fit->covariance))
        fit->outcome = PL_MLE_STALLED;
    model->cure = cure;
    for (size_t j = 0; j < model->count; j++) {
        fit->estimate[j] = point->theta[j];
        fit->estimated[j] = pl_mle_is_free(model, point->theta, j);
        if (boundary && j < model->location && fit->estimated[j])
            fit->covariance[j * (model->count + 1)] = 1e8;
    }
    if (point->outcome != PL_MLE_MAXIMUM)
        return;
    if (boundary)
        fit->estimate[0] = ALL_SUSCEPTIBLE;
    to_rate_and_shape(model, fit);
}

static pl_status fit_job(pl_context *context, pl_arena *scratch, const pl_mle_job *job, pl_mle *fit) {
    search self = {.context = context};
    self.status = pl_mle_model_open(context, scratch, job, &self.model);
    if (self.status != PL_OK)
        return self.status;
    self.newton = pl_mle_newton_open(scratch, fit->count);
    self.start = PL_NEW(scratch, double, fit->count);
    optima best = new_optima(scratch, fit->count);
    if (scratch->failed)
        return pl_out_of_memory(context);
    if (job->family->special_cases > 0)
        search_from_special_cases(&self, scratch, job->cure, &best);
    else
        search_plain(&self, job->cure, &best);
    if (self.status == PL_OK)
        report(&self, job->cure, &best, fit);
    return self.status;
}

typedef struct {
    const pl_mle_job *jobs;
    pl_mle *fits;
} batch;

static pl_status fit_task(pl_context *context, void *data, size_t index) {
    const batch *all = data;
    pl_arena scratch = {0};
    pl_status status = fit_job(context, &scratch, &all->jobs[index], &all->fits[index]);
    pl_arena_free(&scratch);
    return status;
}

pl_status pl_mle_fit(pl_context *context, pl_arena *arena, size_t count, const pl_mle_job *jobs, pl_mle *fits) {
    enum { MOST_PARAMETERS = 2000 };
    for (size_t k = 0; k < count; k++) {
        const pl_part *part = jobs[k].problem.part;
        size_t size = 4 + part[PL_INCIDENCE].forced.count + part[PL_LATENCY].forced.count;
        if (size > MOST_PARAMETERS)
            return pl_fail(context, PL_BAD_INPUT,
                           "maximum likelihood takes at most %d parameters; give the variables as candidates",
                           MOST_PARAMETERS);
        fits[k] = (pl_mle){.count = size,
                           .estimate = PL_NEW(arena, double, size),
                           .estimated = PL_NEW(arena, bool, size),
                           .covariance = PL_NEW(arena, double, (size * size))};
    }
    return arena->failed ? pl_out_of_memory(context) : pl_parallel(context, count, fit_task, &(batch){jobs, fits});
}
