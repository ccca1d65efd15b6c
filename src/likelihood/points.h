/* An outcome as the chances that make up each row's likelihood:
 *
 *     censored                P(time)
 *     an event                density(time) + background * P(time)
 *     an event in an interval pending(lower) - pending(time)
 *
 * each over P(entry). A point is one chance at one time. */
#ifndef PLATEAU_POINTS_H
#define PLATEAU_POINTS_H

#include "likelihood/baseline.h"
#include "likelihood/chances.h"

#include <stdint.h>

#define PL_NO_POINT UINT32_MAX

typedef struct {
    uint32_t first, second, entry; /* the last two may be PL_NO_POINT */
} pl_row_points;

/* Points are sorted by chance. */
typedef struct {
    size_t count, begin[PL_CHANCES + 1];
    pl_row_points *of_row;
    uint32_t *row;
    uint32_t *order;        /* the rows by their first points, which keeps rows of one kind together */
    double *x;              /* the time, on the clock; -infinity for 0 */
    double *column, *slope; /* the basis, point by point; slopes are for the densities alone */
    double *eta, *risk, *u;
    double *stretch;     /* NULL, or the factor by which covariates on the shape multiply u */
    double *speed;       /* du / dx before that, for the densities */
    double curved;       /* the baseline's parameter at which the basis stands */
    pl_law_table *table; /* if the law is costly */
    pl_derivatives chance;
} pl_points;

/* Returns false without memory. */
bool pl_points_open(pl_points *points, pl_arena *arena, const pl_clock *clock, const pl_outcome *outcome);

void pl_points_place(pl_points *points, pl_predictors predictors);

/* Fills `chance` at the predictors that were placed. A density is per unit of time. */
void pl_points_evaluate(pl_points *points, const pl_clock *clock, const double *theta);

#endif
