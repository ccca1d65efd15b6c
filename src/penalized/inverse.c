#include "penalized/inverse.h"

#include "base/cholesky.h"
#include "penalized/kernels.h"

#include <math.h>
#include <string.h>

/* An entering column counts as having at least this share of its curvature to itself. */
#define LEAST_NOVELTY 1e-3

static double **new_square(pl_arena *arena, size_t order) {
    double **row = PL_NEW(arena, double *, order), *cells = PL_NEW(arena, double, (order * order));
    for (size_t j = 0; row && cells && j < order; j++)
        row[j] = cells + j * order;
    return cells ? row : NULL;
}

bool pl_inverse_reserve(pl_inverse *inverse, pl_arena *arena, size_t size) {
    if (size <= inverse->capacity)
        return true;
    /* An odd number of cache lines in a row keeps a column out of any one cache set. */
    size_t capacity = pl_whole_lines(size + size / 2 + 32) | PL_LINE;
    pl_inverse larger = {inverse->size,
                         capacity,
                         new_square(arena, capacity),
                         new_square(arena, capacity),
                         {PL_NEW(arena, double, capacity), PL_NEW(arena, double, capacity)}};
    if (!larger.row || arena->failed)
        return false;
    for (size_t j = 0; j < inverse->size; j++)
        memcpy(larger.row[j], inverse->row[j], inverse->size * sizeof(double));
    *inverse = larger;
    return true;
}

bool pl_inverse_renew(pl_inverse *inverse, size_t size, const double *extra) {
    double **row = inverse->row;
    for (size_t j = 0; j < inverse->size; j++)
        memset(row[j], 0, inverse->size * sizeof(double));
    inverse->size = size;
    if (size == 0)
        return true;
    for (size_t j = 0; j < size; j++) {
        memcpy(row[j], inverse->hessian[j], (j + 1) * sizeof(double));
        row[j][j] += extra[j];
    }
    if (!pl_cholesky_invert('U', size, row[0], inverse->capacity))
        return false;
    for (size_t j = 0; j < size; j++)
        for (size_t k = 0; k < j; k++)
            row[k][j] = row[j][k];
    return true;
}

static double *multiply(const pl_inverse *inverse, const double *vector, double *product) {
    size_t size = inverse->size;
    memset(product, 0, pl_whole_lines(size + 1 < inverse->capacity ? size + 1 : size) * sizeof *product);
    pl_add_columns(size, size, (const double *const *)inverse->row, vector, product);
    return product;
}

/* B += weight * vector vector' */
static void add_square(pl_inverse *inverse, const double *vector, double weight) {
    double *half = inverse->scratch[1];
    for (size_t j = 0; j < pl_whole_lines(inverse->size); j++)
        half[j] = weight / 2 * vector[j];
    pl_add_symmetric(inverse->size, inverse->row, vector, half);
}

void pl_inverse_append(pl_inverse *inverse, const double *between, double own) {
    double *regression = multiply(inverse, between, inverse->scratch[0]);
    double pivot =
        fmax(fabs(own - pl_inner_product(inverse->size, between, regression)), LEAST_NOVELTY * fabs(own) + 1e-10);
    regression[inverse->size++] = -1;
    add_square(inverse, regression, 1 / pivot);
}

void pl_inverse_remove(pl_inverse *inverse, size_t place) {
    double **row = inverse->row, *column = inverse->scratch[0];
    memcpy(column, row[place], pl_whole_lines(inverse->size) * sizeof *column);
    if (column[place] > 0)
        add_square(inverse, column, -1 / column[place]);
    size_t last = --inverse->size;
    memmove(row[place], row[last], (last + 1) * sizeof(double));
    memset(row[last], 0, (last + 1) * sizeof(double));
    for (size_t j = 0; j < last; j++) {
        row[j][place] = row[j][last];
        row[j][last] = 0;
    }
}

void pl_inverse_learn(pl_inverse *inverse, const double *step, const double *change) {
    size_t size = inverse->size;
    double *correction = multiply(inverse, change, inverse->scratch[0]);
    double curvature = pl_inner_product(size, step, change),
           along = (1 + pl_inner_product(size, change, correction) / curvature) / 2;
    for (size_t j = 0; j < size; j++)
        correction[j] = (along * step[j] - correction[j]) / curvature;
    pl_add_symmetric(size, inverse->row, step, correction);
}

/* The first coefficient that `ahead` takes through zero from value + step, and how far along that is; else the size. */
static size_t first_crossing(size_t size, const double *value, const double *sign, const double *step,
                             const double *ahead, double *share) {
    size_t first = size;
    *share = 1;
    for (size_t j = 0; j < size; j++) {
        double room = fmax(sign[j] * (value[j] + step[j]), 0), speed = -sign[j] * ahead[j];
        if (room < *share * speed) {
            *share = room / speed;
            first = j;
        }
    }
    return first;
}

void pl_inverse_step(pl_inverse *inverse, const double *gradient, const double *value, const double *sign,
                     double *step) {
    size_t size = inverse->size, length = pl_whole_lines(size);
    double *ahead = multiply(inverse, gradient, inverse->scratch[0]), *weight = inverse->scratch[1];
    double **pinned = inverse->hessian; /* B given the pins is B less the squares of these */
    for (size_t j = 0; j < size; j++)
        ahead[j] = -ahead[j];
    memset(step, 0, length * sizeof *step);
    for (size_t pins = 0;; pins++) {
        double share;
        size_t place = first_crossing(size, value, sign, step, ahead, &share);
        for (size_t j = 0; j < size; j++)
            step[j] += share * ahead[j];
        if (place == size)
            return;
        step[place] = -value[place];

        double *column = memcpy(pinned[pins], inverse->row[place], length * sizeof *column);
        for (size_t k = 0; k < pins; k++)
            weight[k] = -pinned[k][place];
        pl_add_columns(size, pins, (const double *const *)pinned, weight, column);
        if (!(column[place] > 0))
            return;
        double cancel = ahead[place] / column[place], scale = 1 / sqrt(column[place]);
        for (size_t j = 0; j < size; j++) {
            bool is_pinned = j == place || (ahead[j] == 0 && step[j] == -value[j]);
            ahead[j] = is_pinned ? 0 : (1 - share) * (ahead[j] - cancel * column[j]);
            column[j] *= scale;
        }
    }
}
