#include "mle/model.h"

#include "base/simd.h"

#include <cblas.h>

/* ---- Setting up ---- */

static void standardize(size_t n, const size_t *rows, const double *source, double *column) {
    for (size_t i = 0; i < n; i++)
        column[i] = source[rows[i]];
    pl_moments moments = pl_column_moments(n, column);
    for (size_t i = 0; i < n; i++)
        column[i] = moments.sd > 0 ? (column[i] - moments.mean) / moments.sd : 0;
}

/* Fills a part's columns from position first, and marks those that add nothing to the earlier ones (Gram-Schmidt). */
static pl_status add_columns(pl_context *context, mle_model *model, const size_t *rows, pl_columns columns,
                             size_t first) {
    int n = (int)model->n;
    size_t kept = 0;
    for (size_t j = 0; j < columns.count; j++) {
        double *column = model->x + (first + j) * model->n, *rest = model->weighted + kept * model->n;
        standardize(model->n, rows, columns.column[j], column);
        cblas_dcopy(n, column, 1, rest, 1);
        for (const double *unit = model->weighted; unit < rest; unit += n)
            cblas_daxpy(n, -cblas_ddot(n, unit, 1, rest, 1), unit, 1, rest, 1);
        double squares = cblas_ddot(n, rest, 1, rest, 1);
        model->redundant[first + j] = !(squares > 1e-11 * n);
        if (!model->redundant[first + j]) {
            cblas_dscal(n, 1 / sqrt(squares), rest, 1);
            kept++;
        }
        if (pl_progress(context, 0) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

static void add_times(mle_model *model, const size_t *rows, const double *time) {
    double *log_time = model->x + model->slope * model->n;
    for (size_t i = 0; i < model->n; i++)
        log_time[i] = log(time[rows[i]]);
    pl_moments moments = pl_column_moments(model->events, log_time);
    model->centre = moments.mean;
    model->spread = model->family->unit_shape || moments.sd < 1e-10 ? 1 : moments.sd;
    for (size_t i = 0; i < model->n; i++) {
        log_time[i] = (log_time[i] - model->centre) / model->spread;
        model->x[i] = model->x[model->location * model->n + i] = 1;
    }
}

static void allocate(pl_arena *arena, mle_model *model) {
    double **vectors[] = {&model->eta,           &model->u,
                          &model->row_score[0],  &model->row_score[1],
                          &model->row_weight[0], &model->row_weight[1],
                          &model->row_weight[2], &model->terms.value,
                          &model->terms.slope,   &model->terms.curvature};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] = PL_NEW(arena, double, model->n);
    model->x = PL_NEW(arena, double, (model->n * model->q));
    model->weighted = PL_NEW(arena, double, (model->n * model->q));
    model->redundant = PL_NEW(arena, bool, model->count);
    model->score_above = PL_NEW(arena, double, model->count);
    model->score_below = PL_NEW(arena, double, model->count);
}

pl_status pl_mle_model_open(pl_context *context, pl_arena *arena, const pl_mle_job *job, mle_model *model) {
    const pl_problem *problem = &job->problem;
    pl_columns incidence = problem->part[PL_INCIDENCE].forced, latency = problem->part[PL_LATENCY].forced;
    size_t location = 1 + incidence.count, q = location + 2 + latency.count;
    *model = (mle_model){job->family, job->cure, .count = q + 1, .location = location, .slope = location + 1, .q = q};
    size_t *rows = PL_NEW(arena, size_t, problem->outcome.n);
    if (!rows)
        return pl_out_of_memory(context);
    for (int event = 1; event >= 0; event--) {
        model->events = model->n;
        for (size_t i = 0; i < problem->outcome.n; i++)
            if (problem->outcome.event[i] == event && !(problem->held_out && problem->held_out[i] != 0))
                rows[model->n++] = i;
    }
    if (model->events == 0) {
        pl_fail(context, PL_BAD_INPUT, "there are no events, so no model can be fitted");
        return PL_BAD_INPUT;
    }
    allocate(arena, model);
    if (arena->failed)
        return pl_out_of_memory(context);
    add_times(model, rows, problem->outcome.time);
    pl_status status = add_columns(context, model, rows, incidence, 1);
    return status == PL_OK ? add_columns(context, model, rows, latency, model->slope + 1) : status;
}

bool pl_mle_is_free(const mle_model *model, const double *theta, size_t j) {
    if (j == model->q)
        return model->family->special_cases > 0 && fabs(theta[j]) < PL_MLE_LARGEST_Q;
    if (j == model->slope)
        return !model->family->unit_shape;
    return !model->redundant[j] && (model->cure || j >= model->location);
}

/* ---- The likelihood ---- */

/* Adds the chance of cure to each row's latency terms. Returns the log-likelihood, and leaves each row's derivatives in
 * eta and u. */
PL_VECTORIZED static double mix(mle_model *model) {
    const double *eta = model->eta, *value = model->terms.value, *slope = model->terms.slope;
    const double *curvature = model->terms.curvature;
    double *by_eta = model->row_score[PL_INCIDENCE], *by_u = model->row_score[PL_LATENCY];
    double *eta_eta = model->row_weight[0], *eta_u = model->row_weight[1], *u_u = model->row_weight[2];
    size_t n = model->n, events = model->events;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < events; i++) {
        double small = exp(-fabs(eta[i])), large = 1 / (1 + small);
        sum += value[i] + (eta[i] < 0 ? eta[i] : 0) + log(large);
        by_eta[i] = eta[i] < 0 ? large : small * large;
        by_u[i] = slope[i];
        eta_eta[i] = small * large * large;
        eta_u[i] = 0;
        u_u[i] = -curvature[i];
    }
#pragma omp simd reduction(+ : sum)
    for (size_t i = events; i < n; i++) {
        double odds = eta[i] + value[i]; /* log odds of being susceptible, given survival so far */
        double small = exp(-fabs(eta[i])), large = 1 / (1 + small);
        double now_small = exp(fabs(odds) < 700 ? -fabs(odds) : -700), now_large = 1 / (1 + now_small);
        now_small = fabs(odds) < 700 ? now_small : 0;
        double susceptible = odds < 0 ? now_small * now_large : now_large, variance = now_small * now_large * now_large;
        sum += (odds > 0 ? value[i] : eta[i] > 0 ? -eta[i] : 0) + log(large / now_large);
        by_eta[i] = susceptible - (eta[i] < 0 ? small * large : large);
        by_u[i] = susceptible * slope[i];
        eta_eta[i] = small * large * large - variance;
        eta_u[i] = -variance * slope[i];
        u_u[i] = -susceptible * curvature[i] - variance * slope[i] * slope[i];
    }
    return sum;
}

PL_VECTORIZED static double without_cure(mle_model *model) {
    const pl_log_terms terms = model->terms;
    double *by_u = model->row_score[PL_LATENCY], *u_u = model->row_weight[2], sum = 0;
    size_t n = model->n;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        sum += terms.value[i];
        by_u[i] = terms.slope[i];
        u_u[i] = -terms.curvature[i];
    }
    return sum;
}

/* The parameters of a part are those from first to first + count - 1. */
typedef struct {
    size_t first, count;
} span;

static span part_span(const mle_model *model, int part) {
    return part == PL_INCIDENCE ? (span){0, model->location} : (span){model->location, model->q - model->location};
}

static int first_part(const mle_model *model) {
    return model->cure ? PL_INCIDENCE : PL_LATENCY;
}

double pl_mle_loglik(mle_model *model, const double *theta) {
    size_t n = model->n, events = model->events;
    for (int part = first_part(model); part < PL_PARTS; part++) {
        span at = part_span(model, part);
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)n, (int)at.count, 1, model->x + at.first * n, (int)n,
                    theta + at.first, 1, 0, part == PL_INCIDENCE ? model->eta : model->u, 1);
    }
    pl_log_terms terms = model->terms,
                 censored = {terms.value + events, terms.slope + events, terms.curvature + events};
    model->family->density(events, model->u, theta[model->q], terms);
    model->family->survival(n - events, model->u + events, theta[model->q], censored);
    double jacobian = (double)events * (log(theta[model->slope] / model->spread) - model->centre);
    double loglik = jacobian + (model->cure ? mix(model) : without_cure(model));
    return isfinite(loglik) ? loglik : -INFINITY;
}

static void linear_score(const mle_model *model, const double *theta, double *score) {
    for (int part = first_part(model); part < PL_PARTS; part++) {
        span at = part_span(model, part);
        cblas_dgemv(CblasColMajor, CblasTrans, (int)model->n, (int)at.count, 1, model->x + at.first * model->n,
                    (int)model->n, model->row_score[part], 1, 0, score + at.first, 1);
    }
    score[model->slope] += (double)model->events / theta[model->slope];
}

/* The block of the information whose rows belong to one part and whose columns belong to the same or an earlier one. */
PL_VECTORIZED static void fill_block(mle_model *model, int row_part, int column_part, double *information) {
    span rows = part_span(model, row_part), columns = part_span(model, column_part);
    const double *weight = model->row_weight[row_part + column_part];
    size_t n = model->n;
    for (size_t j = 0; j < columns.count; j++) {
        const double *x = model->x + (columns.first + j) * n;
        double *weighted = model->weighted + j * n;
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            weighted[i] = weight[i] * x[i];
    }
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)rows.count, (int)columns.count, (int)n, 1,
                model->x + rows.first * n, (int)n, model->weighted, (int)n, 0,
                information + columns.first * model->count + rows.first, (int)model->count);
}

/* The incomplete gamma function has no usable derivative in its shape, so q's come from central differences. */
static void add_q(mle_model *model, double *theta, double loglik, double *score, double *information) {
    const double step = 1e-3, q = theta[model->q];
    theta[model->q] = q + step;
    double above = pl_mle_loglik(model, theta);
    linear_score(model, theta, model->score_above);
    theta[model->q] = q - step;
    double below = pl_mle_loglik(model, theta);
    linear_score(model, theta, model->score_below);
    theta[model->q] = q;
    score[model->q] = (above - below) / (2 * step);
    for (size_t j = 0; j < model->q; j++)
        information[j * model->count + model->q] = (model->score_below[j] - model->score_above[j]) / (2 * step);
    information[model->q * model->count + model->q] = (2 * loglik - above - below) / (step * step);
}

void pl_mle_derivatives(mle_model *model, double *theta, double loglik, double *score, double *information) {
    size_t count = model->count;
    linear_score(model, theta, score);
    for (int row_part = first_part(model); row_part < PL_PARTS; row_part++)
        for (int column_part = first_part(model); column_part <= row_part; column_part++)
            fill_block(model, row_part, column_part, information);
    information[model->slope * (count + 1)] += (double)model->events / (theta[model->slope] * theta[model->slope]);
    if (pl_mle_is_free(model, theta, model->q))
        add_q(model, theta, loglik, score, information);
    for (size_t j = 0; j < count; j++) {
        if (pl_mle_is_free(model, theta, j))
            continue;
        score[j] = 0;
        for (size_t k = 0; k < count; k++)
            information[j * count + k] = information[k * count + j] = j == k;
    }
}
