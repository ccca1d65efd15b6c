#include "plateau/predict.h"

#include "likelihood/baseline.h"
#include "likelihood/chances.h"

#include <gsl/gsl_interp.h>
#include <string.h>

enum { BLOCK = 512 };

/* Rows go through a block at a time. A quantity is worked with as its log odds if it is PL_CURED, or else as its log.
 */
typedef struct {
    const pl_prediction_job *job;
    pl_clock clock;
    size_t first, count, columns;
    double *eta, *u, *log_speed, *stretch;
    pl_derivatives at, other, moved;
    double *gradients, *work, *errors;
} predictor;

static double read_steps(const pl_model *model, const double *hazard, double time) {
    size_t last = model->knots - 1;
    if (time < model->knot[0])
        return -PL_BEYOND;
    if (time >= model->knot[last])
        return time > model->knot[last] && pl_model_has_cure(model) ? PL_BEYOND : log(hazard[last]);
    return log(hazard[gsl_interp_bsearch(model->knot, time, 0, last)]);
}

static void place(predictor *self, const double *numbers, double *theta) {
    const pl_prediction_job *job = self->job;
    const bool steps = pl_model_has_steps(&job->model), shaped = job->model.shapes.count > 0;
    if (!steps)
        pl_clock_adopt(&self->clock, numbers, theta);
    double u = 0, log_speed = 0;
    for (size_t i = 0; i < self->count; i++) {
        double time = job->time[job->own_times ? self->first + i : 0];
        if (i == 0 || job->own_times)
            u = !(time > 0) ? -PL_BEYOND
                : steps     ? read_steps(&job->model, numbers, time)
                            : pl_clock_read(&self->clock, theta, time, &log_speed);
        double risk = job->predictor[PL_LATENCY][self->first + i];
        double log_stretch = shaped ? pl_clock_log_stretch(&self->clock, theta, self->first + i) : 0;
        self->stretch[i] = shaped ? exp(log_stretch) : 1;
        self->u[i] = pl_clamp((u + risk) * self->stretch[i], PL_BEYOND);
        self->u[i] = isnan(self->u[i]) ? 0 : self->u[i];
        self->log_speed[i] = log_speed + log_stretch;
    }
}

/* Fills the values of `out`, and its slopes in the incidence predictor and in u. */
static void evaluate(predictor *self, const double *numbers, pl_derivatives out) {
    const pl_model *model = &self->job->model;
    const pl_quantity quantity = self->job->quantity;
    const size_t padded = pl_padded(self->count); /* the tail of a vector loop would round differently */
    double theta[PL_MOST_BASELINE];
    place(self, numbers, theta);
    const double *law = theta + self->clock.own;
    pl_log_chances(model, law, quantity == PL_CURED ? PL_PENDING : PL_SURVIVAL, padded, self->eta, self->u, NULL,
                   quantity == PL_SURVIVING ? out : self->other);
    if (quantity == PL_SURVIVING)
        return;
    if (quantity == PL_HAZARD) {
        pl_log_chances(model, law, PL_DENSITY, padded, self->eta, self->u, NULL, out);
    } else {
        for (size_t i = 0; i < self->count; i++)
            self->u[i] = -1e300; /* a log survival: the cured are those who outlive everyone else */
        model->cure->chance[PL_SURVIVAL](padded, self->eta, self->u, out);
        memset(out.slope.part[PL_LATENCY], 0, self->count * sizeof(double));
    }
    for (size_t i = 0; i < self->count; i++) {
        out.value[i] += (quantity == PL_HAZARD ? self->log_speed[i] : 0) - self->other.value[i];
        for (int part = 0; part < PL_PARTS; part++)
            out.slope.part[part][i] -= self->other.slope.part[part][i];
    }
}

/* By central differences. A baseline's number may be in any unit, so its step is a share of its standard error. */
static void differentiate_baseline(predictor *self, size_t k, double *gradient) {
    const pl_uncertainty *known = &self->job->uncertainty;
    double numbers[PL_MOST_BASELINE], error = sqrt(known->covariance[(self->columns + k) * (known->size + 1)]);
    double step = 1e-4 * (k < self->clock.own && error > 0 && error < 1 ? error : 1);
    memcpy(numbers, self->job->baseline, self->clock.size * sizeof *numbers);
    for (int side = -1; side <= 1; side += 2) {
        numbers[k] = self->job->baseline[k] + side * step;
        evaluate(self, numbers, self->moved);
        for (size_t i = 0; i < self->count; i++)
            gradient[i] = side < 0 ? self->moved.value[i] : (self->moved.value[i] - gradient[i]) / (2 * step);
    }
}

static void differentiate(predictor *self) {
    const pl_prediction_job *job = self->job;
    double *gradient = self->gradients;
    for (size_t i = 0; i < self->count; i++)
        self->at.slope.part[PL_LATENCY][i] *= self->stretch[i];
    for (int part = pl_model_has_cure(&job->model) ? PL_INCIDENCE : PL_LATENCY; part < PL_PARTS; part++) {
        const double *slope = self->at.slope.part[part];
        if (part == PL_INCIDENCE)
            gradient = (double *)memcpy(gradient, slope, self->count * sizeof *slope) + self->count;
        for (size_t j = 0; j < job->standardized[part].count; j++, gradient += self->count)
            for (size_t i = 0; i < self->count; i++)
                gradient[i] = slope[i] * job->standardized[part].column[j][self->first + i];
    }
    for (size_t k = 0; self->columns + k < job->uncertainty.size; k++, gradient += self->count)
        differentiate_baseline(self, k, gradient);
    pl_standard_errors(&job->uncertainty, self->count, self->gradients, self->work, self->errors);
}

/* The quantity from its working value, and its derivative there. */
static double natural(pl_quantity quantity, double working, double *slope) {
    double value = quantity == PL_CURED ? 1 / (1 + exp(-working)) : exp(working);
    *slope = quantity == PL_CURED ? value / (1 + exp(working)) : value;
    return quantity == PL_SURVIVING && value > 1 ? 1 : value;
}

static double limit(pl_quantity quantity, double working, double margin) {
    double slope;
    if (isinf(margin))
        return margin < 0 ? 0 : quantity == PL_HAZARD ? INFINITY : 1;
    if (quantity == PL_SURVIVING)
        return working < 0 ? exp(working * exp(fmin(margin / working, 700))) : 1;
    return natural(quantity, working + margin, &slope);
}

static void store(double *array, size_t row, bool known, double value) {
    if (array)
        array[row] = known ? value : NAN;
}

/* Stores a block's results, and adds them to the sums of the mean. Returns the weight that was added. */
static double gather(const predictor *self, pl_prediction *out) {
    const pl_prediction_job *job = self->job;
    double total = 0;
    for (size_t i = 0, row = self->first; i < self->count; i++, row++) {
        double working = self->at.value[i], slope, value = natural(job->quantity, working, &slope);
        bool known = !isnan(job->predictor[PL_INCIDENCE][row]) && !isnan(job->predictor[PL_LATENCY][row]) &&
                     !isnan(job->time[job->own_times ? row : 0]) && !isnan(self->stretch[i]);
        double weight = !known ? 0 : job->weight ? job->weight[row] : 1, error = self->errors[i];
        store(out->value, row, known, value);
        total += weight;
        out->mean += known ? weight * value : 0;
        if (job->uncertainty.size == 0)
            continue;
        store(out->se, row, known, isinf(error) ? error : slope * error);
        store(out->lower, row, known, limit(job->quantity, working, -job->z * error));
        store(out->upper, row, known, limit(job->quantity, working, job->z * error));
        for (size_t j = 0; out->mean_gradient && weight > 0 && j < job->uncertainty.size; j++)
            out->mean_gradient[j] += weight * slope * self->gradients[j * self->count + i];
    }
    return total;
}

static const char *fault_of(const predictor *self) {
    const pl_prediction_job *job = self->job;
    size_t size = job->uncertainty.size;
    if (pl_model_has_steps(&job->model) && (job->model.knots == 0 || job->quantity == PL_HAZARD))
        return "a step baseline needs its times, and has no hazard";
    if (!pl_baseline_is_sound(&job->model, job->baseline))
        return "the baseline's numbers describe no distribution";
    if (job->model.shapes.count > 0 && job->model.shapes.rows != job->n)
        return "covariates on the shape need a value for each row";
    bool fits = size == 0 || size == self->columns || size == self->columns + self->clock.size;
    return fits && job->uncertainty.flats <= size ? NULL : "the covariance does not belong to these columns";
}

pl_status pl_predict(pl_context *context, const pl_prediction_job *job, pl_prediction *prediction) {
    pl_arena arena = {0};
    size_t size = job->uncertainty.size, room = pl_smaller(BLOCK, job->n);
    predictor self = {job,
                      pl_clock_of(&job->model, NULL),
                      .columns = job->standardized[PL_LATENCY].count +
                                 (pl_model_has_cure(&job->model) ? 1 + job->standardized[PL_INCIDENCE].count : 0),
                      .eta = pl_rows_new(&arena, room),
                      .u = pl_rows_new(&arena, room),
                      .log_speed = pl_rows_new(&arena, room),
                      .stretch = pl_rows_new(&arena, room),
                      .at = pl_derivatives_new(&arena, room),
                      .other = pl_derivatives_new(&arena, room),
                      .moved = pl_derivatives_new(&arena, room),
                      .gradients = pl_rows_new(&arena, size * room),
                      .work = pl_rows_new(&arena, size * room),
                      .errors = pl_rows_new(&arena, room)};
    const char *fault = fault_of(&self);
    pl_status status = arena.failed ? pl_out_of_memory(context)
                       : fault      ? pl_fail(context, PL_BAD_INPUT, "%s", fault)
                                    : PL_OK;
    double total = 0;
    prediction->mean = 0;
    for (size_t j = 0; prediction->mean_gradient && j < size; j++)
        prediction->mean_gradient[j] = 0;
    for (; self.first < job->n && status == PL_OK && !arena.failed && !fault; self.first += BLOCK) {
        self.count = pl_smaller(BLOCK, job->n - self.first);
        for (size_t i = 0; i < self.count; i++) {
            double eta = job->predictor[PL_INCIDENCE][self.first + i];
            self.eta[i] = isnan(eta) ? 0 : pl_clamp(eta, PL_BEYOND);
        }
        evaluate(&self, job->baseline, self.at);
        if (size > 0)
            differentiate(&self);
        total += gather(&self, prediction);
        status = pl_progress(context, (double)self.first / (double)job->n);
    }
    prediction->mean /= total;
    for (size_t j = 0; prediction->mean_gradient && j < size; j++)
        prediction->mean_gradient[j] /= total;
    pl_arena_free(&arena);
    return status;
}
