#include "likelihood/points.h"

#include <string.h>

/* Counts a point in `next`, and describes it if there is room yet. */
static uint32_t add_point(pl_points *points, size_t next[PL_CHANCES], pl_chance chance, size_t row, double time) {
    size_t m = next[chance]++;
    if (points->row) {
        points->row[m] = (uint32_t)row;
        points->x[m] = time;
    }
    return (uint32_t)m;
}

static void list_points(pl_points *points, const pl_outcome *o, size_t next[PL_CHANCES]) {
    for (size_t i = 0; i < o->n; i++) {
        pl_row_points row = {0, PL_NO_POINT, PL_NO_POINT};
        if (o->event[i] == 0) {
            row.first = add_point(points, next, PL_SURVIVAL, i, o->time[i]);
        } else if (o->lower && o->lower[i] < o->time[i]) {
            row.first = add_point(points, next, PL_PENDING, i, o->lower[i]);
            row.second = add_point(points, next, PL_PENDING, i, o->time[i]);
        } else {
            row.first = add_point(points, next, PL_DENSITY, i, o->time[i]);
            if (o->background && o->background[i] > 0)
                row.second = add_point(points, next, PL_SURVIVAL, i, o->time[i]);
        }
        if (o->entry && o->entry[i] > 0)
            row.entry = add_point(points, next, PL_SURVIVAL, i, o->entry[i]);
        points->of_row[i] = row;
    }
}

static void fill_basis(pl_points *points, const pl_clock *clock, const double *theta) {
    size_t width = clock->linear + 1;
    for (size_t m = 0; m < points->count; m++) {
        pl_basis basis;
        if (points->x[m] == -INFINITY) {
            points->column[m * width + clock->linear] = -PL_BEYOND;
            continue;
        }
        clock->model.baseline->basis(clock, theta, points->x[m], &basis);
        memcpy(points->column + m * width, basis.column, width * sizeof(double));
        if (m < points->begin[PL_SURVIVAL])
            memcpy(points->slope + m * width, basis.slope, width * sizeof(double));
    }
}

bool pl_points_open(pl_points *points, pl_arena *arena, const pl_clock *clock, const pl_outcome *outcome) {
    size_t next[PL_CHANCES] = {0}, width = clock->linear + 1;
    *points = (pl_points){.of_row = PL_NEW(arena, pl_row_points, outcome->n)};
    if (!points->of_row || outcome->n > PL_NO_POINT / 3)
        return false;
    list_points(points, outcome, next);
    for (int chance = 0; chance < PL_CHANCES; chance++) {
        points->count = points->begin[chance + 1] = points->begin[chance] + next[chance];
        next[chance] = points->begin[chance];
    }
    size_t count = points->count, densities = points->begin[PL_SURVIVAL];
    double **vectors[] = {&points->x, &points->eta, &points->risk, &points->u};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] = PL_NEW(arena, double, count);
    points->row = PL_NEW(arena, uint32_t, count);
    points->order = PL_NEW(arena, uint32_t, outcome->n);
    points->column = PL_NEW(arena, double, (count * width));
    points->slope = PL_NEW(arena, double, (densities * width));
    points->speed = PL_NEW(arena, double, densities);
    points->stretch = clock->model.shapes.count > 0 ? PL_NEW(arena, double, count) : NULL;
    points->table = clock->model.law->steepness ? PL_NEW(arena, pl_law_table, 1) : NULL;
    points->chance = pl_derivatives_new(arena, count);
    if (arena->failed)
        return false;
    list_points(points, outcome, next);
    for (size_t m = 0, listed = 0; m < count; m++) {
        points->x[m] = (log(points->x[m]) - clock->centre) / clock->spread;
        if (points->of_row[points->row[m]].first == m)
            points->order[listed++] = points->row[m];
    }
    fill_basis(points, clock, (const double[PL_MOST_BASELINE]){0});
    return true;
}

void pl_points_place(pl_points *points, pl_predictors predictors) {
    for (size_t m = 0; m < points->count; m++) {
        points->eta[m] = predictors.part[PL_INCIDENCE][points->row[m]];
        points->risk[m] = predictors.part[PL_LATENCY][points->row[m]];
    }
}

PL_INLINE void combine(size_t count, size_t linear, const double *basis, const double *theta, double *sum) {
    for (size_t m = 0; m < count; m++, basis += linear + 1) {
        double total = basis[linear];
        for (size_t k = 0; k < linear; k++)
            total += basis[k] * theta[k];
        sum[m] = total;
    }
}

PL_VECTORIZED void pl_points_evaluate(pl_points *points, const pl_clock *clock, const double *theta) {
    size_t densities = points->begin[PL_SURVIVAL];
    if (clock->model.baseline->curved > 0 && theta[clock->linear] != points->curved) {
        points->curved = theta[clock->linear];
        fill_basis(points, clock, theta);
    }
    combine(points->count, clock->linear, points->column, theta, points->u);
    combine(densities, clock->linear, points->slope, theta, points->speed);
    double *u = points->u, *value = points->chance.value;
    const double *risk = points->risk, *speed = points->speed, *x = points->x;
#pragma omp simd
    for (size_t m = 0; m < points->count; m++)
        u[m] = pl_clamp(u[m] + risk[m], PL_BEYOND);
    for (size_t m = 0; points->stretch && m < points->count; m++) {
        points->stretch[m] = exp(pl_clock_log_stretch(clock, theta, points->row[m]));
        u[m] = pl_clamp(u[m] * points->stretch[m], PL_BEYOND);
    }
    for (pl_chance chance = 0; chance < PL_CHANCES; chance++) {
        size_t first = points->begin[chance];
        pl_log_chances(&clock->model, theta + clock->own, chance, points->begin[chance + 1] - first,
                       points->eta + first, u + first, points->table, pl_derivatives_from(points->chance, first));
    }
    const double spread = clock->spread, centre = clock->centre;
#pragma omp simd
    for (size_t m = 0; m < densities; m++)
        value[m] += log(speed[m] / spread) - (centre + spread * x[m]);
    for (size_t m = 0; points->stretch && m < densities; m++)
        value[m] += log(points->stretch[m]);
}
