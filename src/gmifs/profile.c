#include "gmifs/profile.h"

#include "base/cholesky.h"
#include "base/simd.h"
#include "gmifs/candidates.h"

#include <string.h>

/* Newton's method stops when it could gain less than half of this in log-likelihood. */
static const double SETTLED = 1e-9;
enum { MOST_ITERATIONS = 200, MOST_HALVINGS = 40, NUDGES_AN_INVERSE = 64 };

double pl_profile_shape(const pl_profile *self) {
    return self->parameters[self->size - !self->exponential];
}

double pl_profile_rate(const pl_profile *self) {
    return exp(self->part[PL_LATENCY].estimate[0] / pl_profile_shape(self) - self->mean_log_time);
}

PL_INLINE double clamp(double value, double limit) {
    return value < -limit ? -limit : value > limit ? limit : value;
}

PL_INLINE void predict(pl_profile_part *part, size_t columns, size_t padded) {
    const double *sum = part->candidates_sum;
    double *predictor = part->predictor;
    for (size_t c = 0; c < columns; c++, sum = predictor) {
        const double estimate = part->estimate[c], *column = part->design + c * padded;
#pragma omp simd
        for (size_t i = 0; i < padded; i++)
            predictor[i] = sum[i] + estimate * column[i];
    }
}

/* The clamps keep exp finite and on its fast path, far beyond where a row could matter to a fit. */
PL_INLINE void evaluate_with_cure(pl_profile *self) {
    const pl_profile_part *incidence = &self->part[PL_INCIDENCE], *latency = &self->part[PL_LATENCY];
    const double *eta = incidence->predictor, *u = latency->predictor, *event = self->event, *training = self->training;
    double *odds_of_cure = self->susceptible, *hazard = latency->curvature, *survival = self->row_loglik;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        odds_of_cure[i] = exp(-clamp(eta[i], 300));
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        hazard[i] = exp(clamp(u[i], 200));
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        survival[i] = exp(-clamp(hazard[i], 350));
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++) {
        double odds = odds_of_cure[i], H = hazard[i], d = event[i];
        double unseen = d > 0 ? 1 : odds + survival[i], reciprocal = 1 / ((1 + odds) * unseen);
        double pi = unseen * reciprocal, q = d > 0 ? 1 : survival[i] * (1 + odds) * reciprocal, v = q * (1 - q);
        incidence->residual[i] = training[i] * (q - pi);
        latency->residual[i] = training[i] * (d - q * H);
        incidence->curvature[i] = training[i] * (pi * pi * odds - v);
        latency->curvature[i] = training[i] * H * (q - v * H);
        self->cross_curvature[i] = training[i] * v * H;
        self->susceptible[i] = pi;
        self->row_loglik[i] = pi * unseen;
        self->event_term[i] = d * (u[i] - H);
    }
    double *row_loglik = self->row_loglik;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        row_loglik[i] = log(row_loglik[i]) + self->event_term[i];
}

PL_INLINE void evaluate_without_cure(pl_profile *self) {
    const pl_profile_part *latency = &self->part[PL_LATENCY];
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++) {
        double u = latency->predictor[i], H = exp(clamp(u, 200));
        latency->residual[i] = self->training[i] * (self->event[i] - H);
        latency->curvature[i] = self->training[i] * H;
        self->row_loglik[i] = self->event[i] * u - H;
    }
}

PL_VECTORIZED void pl_profile_evaluate(pl_profile *self) {
    predict(&self->part[PL_INCIDENCE], self->part[PL_INCIDENCE].width, self->padded);
    predict(&self->part[PL_LATENCY], self->part[PL_LATENCY].width + self->exponential, self->padded);
    if (self->cure)
        evaluate_with_cure(self);
    else
        evaluate_without_cure(self);
    self->loglik = pl_dot(self->padded, self->training, self->row_loglik) + self->events * log(pl_profile_shape(self)) -
                   self->training_log_times;
}

/* Fills gradient and step from the residuals, and returns their product: twice the gain that the step promises. */
PL_VECTORIZED static double newton_step(pl_profile *self) {
    size_t k = 0;
    for (const pl_profile_part *part = self->part; part < self->part + PL_PARTS; part++)
        for (size_t c = 0; c < part->width; c++)
            self->gradient[k++] = pl_dot(self->padded, part->design + c * self->padded, part->residual);
    if (!self->exponential)
        self->gradient[k - 1] += self->events / pl_profile_shape(self);
    double promise = 0;
    for (size_t a = 0; a < k; a++) {
        self->step[a] = 0;
        for (size_t b = 0; b < k; b++)
            self->step[a] += self->inverse[a > b ? a + b * k : b + a * k] * self->gradient[b];
        promise += self->step[a] * self->gradient[a];
    }
    return promise;
}

/* The lower triangle of minus the Hessian. The two parts' designs lie end to end. */
PL_VECTORIZED static void fill_hessian(pl_profile *self) {
    const size_t k = self->size, padded = self->padded, split = self->part[PL_INCIDENCE].width;
    const double *design = self->part[PL_INCIDENCE].design;
    for (size_t a = 0; a < k; a++)
        for (size_t b = 0; b <= a; b++) {
            const double *weight = a < split    ? self->part[PL_INCIDENCE].curvature
                                   : b >= split ? self->part[PL_LATENCY].curvature
                                                : self->cross_curvature;
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t i = 0; i < padded; i++)
                sum += weight[i] * design[a * padded + i] * design[b * padded + i];
            self->hessian[a + b * k] = sum;
        }
    if (!self->exponential)
        self->hessian[k * k - 1] += self->events / (pl_profile_shape(self) * pl_profile_shape(self));
}

/* Far from the maximum the Hessian can be indefinite, so the ridge grows until it is not. The first, tiny ridge gives a
 * constant column a step of zero. */
static bool invert_hessian(pl_profile *self) {
    fill_hessian(self);
    self->inverse_age = 0;
    for (int power = -12; power <= 12; power++) {
        memcpy(self->inverse, self->hessian, self->size * self->size * sizeof(double));
        for (size_t a = 0; a < self->size; a++)
            self->inverse[a + a * self->size] += self->rows * pow(10, power);
        if (pl_cholesky_invert('L', self->size, self->inverse, self->size))
            return true;
    }
    return false;
}

/* The share of the step that moves no parameter far and keeps the shape positive. */
static double trusted_share(const pl_profile *self) {
    double largest = 1;
    for (size_t a = 0; a < self->size; a++) {
        double room = a == self->size - 1 && !self->exponential ? self->parameters[a] / 2 : 2;
        largest = fabs(self->step[a]) > largest * room ? fabs(self->step[a]) / room : largest;
    }
    return 1 / largest;
}

static bool climb(pl_profile *self) {
    const double floor = self->loglik - 1e-13 * (fabs(self->loglik) + self->rows);
    memcpy(self->start, self->parameters, self->size * sizeof(double));
    double share = trusted_share(self);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++, share /= 2) {
        for (size_t a = 0; a < self->size; a++)
            self->parameters[a] = self->start[a] + share * self->step[a];
        pl_profile_evaluate(self);
        if (self->loglik >= floor)
            return true;
    }
    return false;
}

static bool maximize(pl_profile *self) {
    pl_profile_evaluate(self);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (self->inverse_age >= NUDGES_AN_INVERSE && !invert_hessian(self))
            return false;
        if (newton_step(self) < SETTLED)
            return isfinite(self->loglik);
        if (!climb(self))
            return false;
        /* One correction can follow a nudge. If more are needed, the inverse is out of date. */
        if (iteration > 0 && newton_step(self) >= SETTLED)
            self->inverse_age = NUDGES_AN_INVERSE;
    }
    return false;
}

/* Foresees the residuals to first order, so that one evaluation usually finds the parameters already at their maximum.
 */
PL_VECTORIZED bool pl_profile_nudge(pl_profile *self) {
    for (int p = 0; p < PL_PARTS; p++) {
        const pl_profile_part *part = &self->part[p], *other = &self->part[PL_PARTS - 1 - p];
#pragma omp simd
        for (size_t i = 0; i < self->padded; i++) {
            part->candidates_sum[i] += part->nudge[i];
            part->residual[i] -= part->curvature[i] * part->nudge[i] + self->cross_curvature[i] * other->nudge[i];
        }
    }
    newton_step(self);
    double share = trusted_share(self);
    for (size_t a = 0; a < self->size; a++)
        self->parameters[a] += share * self->step[a];
    self->inverse_age++;
    return maximize(self);
}

static bool allocate(pl_profile *self, pl_arena *arena) {
    const size_t padded = self->padded, k = self->size + self->exponential;
    double **rows[] = {&self->training,    &self->event,      &self->log_time,  &self->cross_curvature,
                       &self->susceptible, &self->row_loglik, &self->event_term};
    for (size_t v = 0; v < sizeof rows / sizeof *rows; v++)
        *rows[v] = PL_NEW(arena, double, padded);
    double **small[] = {&self->parameters, &self->gradient, &self->step, &self->start};
    for (size_t v = 0; v < sizeof small / sizeof *small; v++)
        *small[v] = PL_NEW(arena, double, k);
    self->hessian = PL_NEW(arena, double, (k * k));
    self->inverse = PL_NEW(arena, double, (k * k));
    double *design = PL_NEW(arena, double, (k * padded)), *estimate = self->parameters;
    for (pl_profile_part *part = self->part; part < self->part + PL_PARTS && !arena->failed; part++) {
        part->design = design;
        part->estimate = estimate;
        design += part->width * padded;
        estimate += part->width;
        double **own[] = {&part->nudge, &part->candidates_sum, &part->predictor, &part->residual, &part->curvature};
        for (size_t v = 0; v < sizeof own / sizeof *own; v++)
            *own[v] = PL_NEW(arena, double, padded);
    }
    return !arena->failed;
}

static void read_outcome(pl_profile *self, const pl_problem *problem) {
    for (size_t i = 0; i < problem->outcome.n; i++) {
        self->training[i] = !problem->held_out || problem->held_out[i] == 0;
        self->event[i] = problem->outcome.event[i];
        self->log_time[i] = log(problem->outcome.time[i]);
        self->rows += self->training[i];
        self->events += self->training[i] * self->event[i];
        self->training_log_times += self->training[i] * self->event[i] * self->log_time[i];
    }
    self->mean_log_time = self->training_log_times / self->events;
}

static void fill_design(pl_profile *self, const pl_problem *problem) {
    for (int p = self->cure ? PL_INCIDENCE : PL_LATENCY; p < PL_PARTS; p++) {
        double *column = self->part[p].design;
        for (size_t i = 0; i < problem->outcome.n; i++)
            column[i] = 1;
        for (size_t c = 0; c < problem->part[p].forced.count; c++) {
            const double *x = problem->part[p].forced.column[c];
            pl_moments moments = pl_training_moments(problem->outcome.n, x, self->training, self->rows);
            column += self->padded;
            for (size_t i = 0; i < problem->outcome.n && moments.sd > 0; i++)
                column[i] = (x[i] - moments.mean) / moments.sd;
        }
    }
    const pl_profile_part *latency = &self->part[PL_LATENCY];
    double *clock = latency->design + latency->width * self->padded - (self->exponential ? 0 : self->padded);
    for (size_t i = 0; i < problem->outcome.n; i++)
        clock[i] = self->log_time[i] - self->mean_log_time;
}

/* Starts as if those with events were the susceptible, with the shape and rate that match their log times' moments. */
static void choose_start(pl_profile *self, size_t n) {
    double squares = 0, exposure = 0;
    for (size_t i = 0; i < n; i++)
        squares += self->training[i] * self->event[i] * pow(self->log_time[i] - self->mean_log_time, 2);
    self->parameters[self->size - !self->exponential] =
        squares > 0 && !self->exponential ? fmin(M_PI / sqrt(6 * squares / self->events), 20) : 1;
    for (size_t i = 0; i < n; i++)
        if (self->training[i] > 0 && (self->event[i] > 0 || !self->cure))
            exposure += exp(pl_profile_shape(self) * (self->log_time[i] - self->mean_log_time));
    self->part[PL_LATENCY].estimate[0] = log(self->events / exposure);
    if (self->cure)
        self->part[PL_INCIDENCE].estimate[0] = log((self->events + 1) / (self->rows - self->events + 1));
}

pl_status pl_profile_open(pl_context *context, pl_arena *arena, const pl_problem *problem,
                          const pl_gmifs_settings *settings, pl_profile *self) {
    *self = (pl_profile){.padded = pl_padded(problem->outcome.n),
                         .cure = settings->cure,
                         .exponential = settings->exponential,
                         .inverse_age = NUDGES_AN_INVERSE};
    self->part[PL_INCIDENCE].width = self->cure ? 1 + problem->part[PL_INCIDENCE].forced.count : 0;
    self->part[PL_LATENCY].width = 1 + problem->part[PL_LATENCY].forced.count + !self->exponential;
    self->size = self->part[PL_INCIDENCE].width + self->part[PL_LATENCY].width;
    if (!allocate(self, arena))
        return pl_out_of_memory(context);
    read_outcome(self, problem);
    if (self->events == 0 || self->rows < 2)
        return pl_fail(context, PL_BAD_INPUT, "a fit needs two training rows and an event");
    fill_design(self, problem);
    choose_start(self, problem->outcome.n);
    if (!maximize(self))
        return pl_fail(context, PL_NUMERICAL,
                       "the model without candidates has no maximum in %.0f rows with %.0f events; force in fewer "
                       "variables, or use model = \"exponential\" if the event times barely differ",
                       self->rows, self->events);
    return PL_OK;
}
