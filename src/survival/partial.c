#include "survival/partial.h"

#include "base/simd.h"

#include <cblas.h>
#include <string.h>

enum { BLOCK_ROWS = 256, FEW_COLUMNS = 6 /* for which BLAS spends longer on packing than on the products */ };

bool pl_partial_open(pl_arena *arena, const pl_risk_sets *sets, pl_columns columns, pl_partial *at) {
    size_t n = sets->line.outcome.n, events = sets->events, size = columns.count;
    *at = (pl_partial){.sets = sets,
                       .n = n,
                       .events = events,
                       .size = size,
                       .column = PL_NEW(arena, size_t, size),
                       .x = PL_NEW(arena, double, (n * size)),
                       .risk = PL_NEW(arena, double, n),
                       .total = PL_NEW(arena, double, events),
                       .jump = PL_NEW(arena, double, events),
                       .exposure = PL_NEW(arena, double, n),
                       .mean = PL_NEW(arena, double, (events * size)),
                       .score = PL_NEW(arena, double, size),
                       .by_slot = PL_NEW(arena, double, sets->line.slots),
                       .by_row = PL_NEW(arena, double, n),
                       .by_event = PL_NEW(arena, double, events),
                       .block = PL_NEW(arena, double, (BLOCK_ROWS * size))};
    if (arena->failed)
        return false;
    for (size_t j = 0; j < size; j++) {
        pl_moments moments = pl_column_moments(n, columns.column[j]);
        double scale = moments.sd > 0 ? 1 / moments.sd : 0;
        at->column[j] = j;
        for (size_t i = 0; i < n; i++)
            at->x[j * n + i] = (columns.column[j][sets->line.row[i]] - moments.mean) * scale;
    }
    return true;
}

PL_VECTORIZED double pl_partial_value(pl_partial *at, const double *coefficients) {
    const double *weight = at->sets->line.outcome.weight, *event = at->sets->line.outcome.event;
    const double *mean_weight = at->sets->weight;
    double *risk = at->risk, *total = at->total, *jump = at->jump, largest = 0, loglik = 0;
    size_t n = at->n, events = at->events;
    memset(risk, 0, n * sizeof *risk);
    for (size_t j = 0; j < at->size; j++)
        cblas_daxpy((int)n, coefficients[j], at->x + j * n, 1, risk, 1);
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++)
        largest = risk[i] > largest ? risk[i] : largest;
    double shift = at->shift = fmax(largest - 300, 0);
#pragma omp simd reduction(+ : loglik)
    for (size_t i = 0; i < n; i++) {
        loglik += weight[i] * event[i] * (risk[i] - shift);
        risk[i] = weight[i] * exp(risk[i] - shift);
    }
    pl_sum_risk_sets(at->sets, risk, at->by_slot, total);
#pragma omp simd reduction(+ : loglik)
    for (size_t e = 0; e < events; e++) {
        jump[e] = mean_weight[e] / total[e];
        loglik -= mean_weight[e] * log(total[e]);
    }
    return isfinite(loglik) ? loglik : -INFINITY;
}

PL_VECTORIZED static void multiply(size_t count, const double *a, const double *b, double *product) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        product[i] = a[i] * b[i];
}

/* For each event, the mean of the values over its risk set. `values` may be by_row. */
PL_VECTORIZED static void average(pl_partial *at, const double *values, double *mean) {
    const double *total = at->total;
    multiply(at->n, at->risk, values, at->by_row);
    pl_sum_risk_sets(at->sets, at->by_row, at->by_slot, mean);
#pragma omp simd
    for (size_t e = 0; e < at->events; e++)
        mean[e] /= total[e];
}

static void add_to_score(pl_partial *at, const double *by_row) {
    for (size_t j = 0; j < at->size; j++)
        at->score[j] += cblas_ddot((int)at->n, at->x + j * at->n, 1, by_row, 1);
}

PL_VECTORIZED void pl_partial_differentiate(pl_partial *at) {
    const pl_outcome *outcome = &at->sets->line.outcome;
    pl_sum_events_faced(at->sets, at->jump, at->by_slot, at->exposure);
    const double *weight = outcome->weight, *event = outcome->event, *risk = at->risk, *exposure = at->exposure;
    double *residual = at->by_row;
#pragma omp simd
    for (size_t i = 0; i < outcome->n; i++)
        residual[i] = weight[i] * event[i] - risk[i] * exposure[i];
    memset(at->score, 0, at->size * sizeof *at->score);
    add_to_score(at, at->by_row);
    for (size_t j = 0; j < at->size; j++)
        average(at, at->x + j * at->n, at->mean + j * at->events);
}

PL_VECTORIZED static double weighted_product(size_t count, const double *a, const double *b, const double *weight) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i] * weight[i];
    return sum;
}

/* Adds sign * matrix' * diag(weight) * matrix, a block of rows at a time so that it stays in the cache. */
static void add_products(pl_partial *at, size_t rows, const double *matrix, const double *weight, double sign,
                         double *sum) {
    size_t size = at->size;
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        size_t count = rows - first < BLOCK_ROWS ? rows - first : BLOCK_ROWS;
        const double *block = matrix + first;
        if (size <= FEW_COLUMNS) {
            for (size_t j = 0; j < size; j++)
                for (size_t k = 0; k <= j; k++)
                    sum[k * size + j] = sum[j * size + k] +=
                        sign * weighted_product(count, block + j * rows, block + k * rows, weight + first);
            continue;
        }
        for (size_t j = 0; j < size; j++)
            multiply(count, block + j * rows, weight + first, at->block + j * BLOCK_ROWS);
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)size, (int)size, (int)count, sign, block, (int)rows,
                    at->block, BLOCK_ROWS, 1, sum, (int)size);
    }
}

void pl_partial_information(pl_partial *at, const double *factor, double *information) {
    memset(information, 0, at->size * at->size * sizeof *information);
    if (factor) {
        multiply(at->events, factor, at->jump, at->by_event);
        pl_sum_events_faced(at->sets, at->by_event, at->by_slot, at->by_row);
        multiply(at->events, factor, at->sets->weight, at->by_event);
    }
    multiply(at->n, at->risk, factor ? at->by_row : at->exposure, at->by_row);
    add_products(at, at->n, at->x, at->by_row, 1, information);
    add_products(at, at->events, at->mean, factor ? at->by_event : at->sets->weight, -1, information);
}

/* With y = x * root, the penalty's gradient is half the sum over events and over y's columns of the risk set's third
 * moment E[(y - Ey)^2 (x - Ex)]. */
void pl_partial_add_firth(pl_partial *at, const double *root, double *work) {
    size_t n = at->n;
    double *y = work, *sum = work + n, *mean = work + 2 * n;
    memset(sum, 0, n * sizeof *sum);
    for (size_t j = 0; j < at->size; j++) {
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)n, (int)at->size, 1, at->x, (int)n, root + j * at->size, 1, 0, y,
                    1);
        average(at, y, mean);
        multiply(n, y, y, at->by_row);
        average(at, at->by_row, at->by_event);
        for (size_t e = 0; e < at->events; e++)
            at->by_event[e] = at->jump[e] * (2 * mean[e] * mean[e] - at->by_event[e]);
        pl_sum_events_faced(at->sets, at->by_event, at->by_slot, at->by_row);
        for (size_t i = 0; i < n; i++)
            sum[i] += y[i] * y[i] * at->exposure[i] + at->by_row[i];
        multiply(at->events, at->jump, mean, at->by_event);
        pl_sum_events_faced(at->sets, at->by_event, at->by_slot, at->by_row);
        for (size_t i = 0; i < n; i++)
            sum[i] -= 2 * y[i] * at->by_row[i];
    }
    for (size_t i = 0; i < n; i++)
        sum[i] *= at->risk[i] / 2;
    add_to_score(at, sum);
}

double *pl_partial_spread(pl_arena *arena, const pl_partial *at, size_t columns, const double *matrix) {
    double *spread = PL_NEW(arena, double, (columns * columns));
    for (size_t j = 0; spread && j < at->size; j++)
        for (size_t k = 0; k < at->size; k++)
            spread[at->column[j] * columns + at->column[k]] = matrix[j * at->size + k];
    return spread;
}
