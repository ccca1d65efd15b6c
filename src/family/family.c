/* With incidence predictor eta, log cumulative hazard u, H = exp(u) and softplus(x) = log(1 + exp(x)), a row adds
 *
 *     event:     eta - H + u       - softplus(eta)
 *     censored:  softplus(eta - H) - softplus(eta)
 *
 * and without cure event * u - H. The baseline is found by Newton's method, or by EM's step where that is uphill. */
#include "family/family.h"

#include "base/simd.h"

#include <string.h>

/* Exponents are cut off here, which keeps exp on its fast path and every product finite. */
#define FAR 150.0

enum { MOST_STEPS = 100, MOST_HALVINGS = 40 };

struct pl_family {
    size_t n;
    const double *event;
    const pl_baseline *baseline;
    bool cure;
    double small_gain; /* a Newton step that gains less is taken to first order, which spares an evaluation */
    double far;        /* FAR; as a constant, it would let the compiler call exp before the cut */

    double *theta, *accepted_theta;
    double *prior;                          /* chance of being susceptible, given the covariates */
    double *posterior, *accepted_posterior; /* and given the outcome too */
    double *hazard;                         /* H */
    pl_predictors residual;

    double *weight[PL_PARTS][PL_PARTS]; /* each row's curvature; the two off the diagonal are one array */
    pl_tridiagonal factor;              /* of the baseline's information */

    double *score, *step, *trial; /* the size of theta */
    double *rows;
};

PL_INLINE double bounded(double x, double far) {
    return x > far ? far : x < -far ? -far : x;
}

/* Sets the priors, and returns the sum of softplus(eta). */
PL_VECTORIZED static double incidence_rows(pl_family *f, const double *eta) {
    double sum = 0, *prior = f->prior, far = f->far;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < f->n; i++) {
        double odds = exp(-fabs(bounded(eta[i], far)));
        prior[i] = (eta[i] > 0 ? 1 : odds) / (1 + odds);
        sum += (eta[i] > 0 ? eta[i] : 0) + log(1 + odds);
    }
    return sum;
}

PL_VECTORIZED static double cure_rows(pl_family *f, const double *eta, const double *risk) {
    const double *event = f->event, *fixed = f->baseline->fixed, *offset = f->rows, *prior = f->prior;
    double *posterior = f->posterior, *hazard = f->hazard, sum = 0, far = f->far;
    double *incidence = f->residual.part[PL_INCIDENCE], *latency = f->residual.part[PL_LATENCY];
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < f->n; i++) {
        double u = fixed[i] + offset[i] + risk[i], H = exp(bounded(u, far)), z = eta[i] - H;
        double odds = exp(-fabs(bounded(z, far)));
        double survivor = (z > 0 ? 1 : z > -far ? odds : 0) / (1 + odds);
        double censored = (z > 0 ? z : 0) + log(1 + odds);
        double q = event[i] != 0 ? 1 : survivor;
        sum += event[i] != 0 ? z + u : censored;
        posterior[i] = q;
        hazard[i] = H;
        incidence[i] = q - prior[i];
        latency[i] = event[i] - q * H;
    }
    return sum;
}

PL_VECTORIZED static double plain_rows(pl_family *f, const double *risk) {
    const double *event = f->event, *fixed = f->baseline->fixed, *offset = f->rows;
    double *hazard = f->hazard, *latency = f->residual.part[PL_LATENCY], sum = 0, far = f->far;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < f->n; i++) {
        double u = fixed[i] + offset[i] + risk[i], H = exp(bounded(u, far));
        sum += event[i] * u - H;
        hazard[i] = H;
        latency[i] = event[i] - H;
    }
    return sum;
}

/* All of the log-likelihood that depends on theta. */
static double latency_terms(pl_family *f, pl_predictors predictors, const double *theta) {
    const double *eta = predictors.part[PL_INCIDENCE], *risk = predictors.part[PL_LATENCY];
    f->baseline->expand(f->baseline, theta, f->rows);
    return f->baseline->own_terms(f->baseline, theta) + (f->cure ? cure_rows(f, eta, risk) : plain_rows(f, risk));
}

static double incidence_terms(pl_family *f, pl_predictors predictors) {
    return f->cure ? -incidence_rows(f, predictors.part[PL_INCIDENCE]) : 0;
}

PL_VECTORIZED bool pl_family_choose_curvature(pl_family *f, double share) {
    const double *prior = f->prior, *posterior = f->posterior, *hazard = f->hazard;
    double *incidence = f->weight[PL_INCIDENCE][PL_INCIDENCE], *between = f->weight[PL_INCIDENCE][PL_LATENCY];
    double *latency = f->weight[PL_LATENCY][PL_LATENCY];
#pragma omp simd
    for (size_t i = 0; i < f->n; i++) {
        double missing = share * posterior[i] * (1 - posterior[i]);
        incidence[i] = prior[i] * (1 - prior[i]) - missing;
        between[i] = missing * hazard[i];
        latency[i] = (posterior[i] - missing * hazard[i]) * hazard[i];
    }
    f->baseline->inform(f->baseline, f->theta, latency, f->factor);
    return pl_tridiagonal_factor(f->baseline->size, f->factor, f->factor);
}

/* Takes from `derivatives` what a change of theta does to them. */
PL_VECTORIZED static void follow_baseline(pl_family *f, const double *change, pl_predictors derivatives) {
    f->baseline->expand(f->baseline, change, f->rows);
    for (int part = 0; part < PL_PARTS; part++) {
        const double *weight = f->weight[part][PL_LATENCY], *shift = f->rows;
        double *derivative = derivatives.part[part];
#pragma omp simd
        for (size_t i = 0; i < f->n; i++)
            derivative[i] -= weight[i] * shift[i];
    }
}

/* Sets the step in theta, and returns the gain that it promises, or NaN. */
PL_VECTORIZED static double baseline_step(pl_family *f) {
    const pl_baseline *baseline = f->baseline;
    if (!pl_family_choose_curvature(f, 1) && !pl_family_choose_curvature(f, 0))
        return NAN;
    baseline->collect(baseline, f->residual.part[PL_LATENCY], f->score);
    baseline->add_own_score(baseline, f->theta, f->score);
    memcpy(f->step, f->score, baseline->size * sizeof *f->step);
    pl_tridiagonal_solve(f->baseline->size, f->factor, f->step);
    double gain = 0;
#pragma omp simd reduction(+ : gain)
    for (size_t k = 0; k < baseline->size; k++)
        gain += f->step[k] * f->score[k];
    return gain / 2;
}

/* Moves theta along its step as far as that is uphill, and returns the new value of the latency terms. */
static double climb(pl_family *f, pl_predictors predictors, double value) {
    size_t size = f->baseline->size;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t k = 0; k < size; k++) {
            f->trial[k] = f->theta[k] + f->step[k];
            f->step[k] /= 2;
        }
        double reached = latency_terms(f, predictors, f->trial);
        if (reached >= value) {
            memcpy(f->theta, f->trial, size * sizeof *f->theta);
            return reached;
        }
    }
    return -INFINITY;
}

double pl_family_evaluate(pl_family *f, pl_predictors predictors) {
    const pl_baseline *baseline = f->baseline;
    if (baseline->update)
        baseline->update(baseline, f->accepted_posterior, predictors.part[PL_LATENCY], f->theta);
    else
        memcpy(f->theta, f->accepted_theta, baseline->size * sizeof *f->theta);
    double incidence = incidence_terms(f, predictors), latency = latency_terms(f, predictors, f->theta);
    for (int steps = 0; steps < MOST_STEPS && isfinite(latency); steps++) {
        double gain = baseline_step(f);
        if (!isfinite(gain))
            break;
        if (gain < f->small_gain) {
            for (size_t k = 0; k < baseline->size; k++)
                f->theta[k] += f->step[k];
            follow_baseline(f, f->step, f->residual);
            return incidence + latency + gain;
        }
        latency = climb(f, predictors, latency);
    }
    return -INFINITY;
}

void pl_family_accept(pl_family *f) {
    memcpy(f->accepted_theta, f->theta, f->baseline->size * sizeof *f->theta);
    memcpy(f->accepted_posterior, f->posterior, f->n * sizeof *f->posterior);
}

double pl_family_evaluate_at(pl_family *f, pl_predictors predictors, const double *theta) {
    double incidence = incidence_terms(f, predictors);
    return incidence + latency_terms(f, predictors, theta);
}

const double *pl_family_theta(const pl_family *f) {
    return f->theta;
}

pl_predictors pl_family_residuals(const pl_family *f) {
    return f->residual;
}

PL_VECTORIZED void pl_family_curve(pl_family *f, int part, const double *x, pl_predictors product) {
    for (int other = 0; other < PL_PARTS; other++) {
        const double *weight = f->weight[other][part];
        double *out = product.part[other];
#pragma omp simd
        for (size_t i = 0; i < f->n; i++)
            out[i] = weight[i] * x[i];
    }
    f->baseline->collect(f->baseline, product.part[PL_LATENCY], f->step);
    pl_tridiagonal_solve(f->baseline->size, f->factor, f->step);
    follow_baseline(f, f->step, product);
}

pl_family *pl_family_new(pl_arena *arena, pl_outcomes rows, const pl_baseline *baseline, bool cure, double tolerance) {
    pl_family *f = PL_NEW(arena, pl_family, 1);
    if (!f || !baseline)
        return NULL;
    *f = (pl_family){.n = rows.n, .event = rows.event, .baseline = baseline, .cure = cure, .far = FAR};
    f->small_gain = fmin(tolerance / 10, 1e-7) * (double)rows.n;
    double **per_row[] = {&f->prior, &f->posterior,    &f->accepted_posterior, &f->hazard,
                          &f->rows,  &f->weight[0][0], &f->weight[0][1],       &f->weight[1][1]};
    double **per_parameter[] = {&f->theta, &f->accepted_theta,  &f->score,        &f->step,
                                &f->trial, &f->factor.diagonal, &f->factor.beside};
    for (size_t k = 0; k < sizeof per_row / sizeof *per_row; k++)
        *per_row[k] = PL_NEW(arena, double, rows.n);
    for (size_t k = 0; k < sizeof per_parameter / sizeof *per_parameter; k++)
        *per_parameter[k] = PL_NEW(arena, double, baseline->size);
    f->weight[1][0] = f->weight[0][1];
    f->residual = pl_predictors_new(arena, rows.n);
    if (arena->failed)
        return NULL;
    memcpy(f->theta, baseline->start, baseline->size * sizeof *f->theta);
    for (size_t i = 0; i < rows.n; i++)
        f->posterior[i] = cure ? rows.event[i] : 1;
    pl_family_accept(f);
    return f;
}
