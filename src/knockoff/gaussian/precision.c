#include "knockoff/gaussian/precision.h"

#include <string.h>

/* The least share of a column's sum of squares that a regression is taken to leave. It keeps P finite when columns are
 * collinear, and is well above the rounding error of single precision. */
static const double LEAST_LEFT = 1e-4;
static const double LEAST_VARIANCE = 1e-10;

typedef struct {
    const pl_floats *matrix;
    const pl_neighbours *neighbours;
    float *squares; /* of each column */
    size_t freedom;
    double needed; /* the squared partial correlation that admits a parent */
    pl_regression *regression;
} regressions;

/* Forward selection as a pivoted Cholesky factorization of the neighbours' Gram matrix. */
typedef struct {
    double left;                    /* the target's sum of squares, given the parents so far */
    double cross[PL_NEIGHBOURS];    /* each neighbour's product with the target, given them */
    double squares[PL_NEIGHBOURS];  /* each neighbour's sum of squares, given them */
    size_t chosen[PL_MOST_PARENTS]; /* places in the list of neighbours */
    double factor[PL_MOST_PARENTS][PL_NEIGHBOURS];
    double along[PL_MOST_PARENTS]; /* the target's coordinate on each orthogonalized parent */
} selection;

/* The neighbour that explains most, or the list's length if none explains enough. */
static size_t best_neighbour(const regressions *job, const pl_neighbours *list, const selection *state) {
    size_t best = list->count;
    double most = job->needed * state->left;
    for (size_t k = 0; k < list->count; k++) {
        double explained = state->cross[k] * state->cross[k];
        if (state->squares[k] > LEAST_LEFT * job->squares[list->index[k]] && explained > most * state->squares[k]) {
            most = explained / state->squares[k];
            best = k;
        }
    }
    return best;
}

static void admit(const regressions *job, const pl_neighbours *list, size_t step, size_t best, selection *state) {
    double length = sqrt(state->squares[best]);
    state->chosen[step] = best;
    state->along[step] = state->cross[best] / length;
    state->left -= state->along[step] * state->along[step];
    for (size_t k = 0; k < list->count; k++) {
        double product = pl_floats_dot(job->matrix, list->index[best], list->index[k]);
        for (size_t earlier = 0; earlier < step; earlier++)
            product -= state->factor[earlier][best] * state->factor[earlier][k];
        double coordinate = state->factor[step][k] = k == best ? length : product / length;
        state->cross[k] -= coordinate * state->along[step];
        state->squares[k] -= coordinate * coordinate;
    }
}

static void solve_slopes(const pl_neighbours *list, selection *state, pl_regression *result) {
    for (size_t step = result->count; step-- > 0;) {
        for (size_t later = step + 1; later < result->count; later++)
            state->along[step] -= state->factor[step][state->chosen[later]] * state->along[later];
        state->along[step] /= state->factor[step][state->chosen[step]];
        result->parent[step] = (pl_link){list->index[state->chosen[step]], (float)state->along[step]};
    }
}

static void regress(const regressions *job, size_t j, pl_regression *result) {
    const pl_neighbours *list = &job->neighbours[j];
    double total = job->squares[j];
    selection state = {.left = total};
    if (list->count > 0 && list->strength[0] + PL_STRENGTH_ERROR > sqrt(job->needed)) {
        for (size_t k = 0; k < list->count; k++) {
            if (k + 1 < list->count)
                pl_prefetch(pl_floats_column(job->matrix, list->index[k + 1]), job->matrix->n * sizeof(float));
            state.cross[k] = pl_floats_dot(job->matrix, j, list->index[k]);
            state.squares[k] = job->squares[list->index[k]];
        }
        while (result->count < pl_smaller(PL_MOST_PARENTS, job->freedom / 4) && state.left > LEAST_LEFT * total) {
            size_t best = best_neighbour(job, list, &state);
            if (best == list->count)
                break;
            admit(job, list, result->count++, best, &state);
        }
        solve_slopes(list, &state, result);
    }
    double variance = fmax(state.left, LEAST_LEFT * total) / (double)(job->freedom - result->count);
    result->variance = (float)fmax(variance, LEAST_VARIANCE);
}

static pl_status square_range(const pl_range *range, const void *data) {
    const regressions *job = data;
    for (size_t j = range->first; j < range->first + range->count; j++)
        job->squares[j] = pl_floats_dot(job->matrix, j, j);
    return PL_OK;
}

static pl_status regress_range(const pl_range *range, const void *data) {
    const regressions *job = data;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        regress(job, j, &job->regression[j]);
        if (pl_range_progress(range, j, job->matrix->n) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

static pl_status list_children(pl_context *context, pl_arena *arena, pl_precision *precision) {
    size_t p = precision->p, *end = precision->first_child;
    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k < precision->regression[j].count; k++)
            end[precision->regression[j].parent[k].other]++;
    for (size_t j = 0; j < p; j++)
        end[j + 1] += end[j];
    precision->child = PL_NEW(arena, pl_link, end[p]);
    if (!precision->child)
        return pl_out_of_memory(context);
    for (size_t j = p; j-- > 0;)
        for (size_t k = 0; k < precision->regression[j].count; k++) {
            pl_link link = precision->regression[j].parent[k];
            precision->child[--end[link.other]] = (pl_link){(uint32_t)j, link.slope};
        }
    return PL_OK;
}

pl_status pl_precision_fit(pl_context *context, pl_arena *arena, const pl_floats *matrix,
                           const pl_neighbours *neighbours, size_t freedom, double strictness,
                           pl_precision *precision) {
    size_t p = matrix->p;
    *precision = (pl_precision){p, PL_NEW(arena, pl_regression, p), PL_NEW(arena, size_t, p + 1), NULL};
    pl_arena scratch = {0};
    double needed = -expm1(-strictness * log((double)p + 1) / (double)freedom);
    regressions job = {matrix, neighbours, PL_NEW(&scratch, float, p), freedom, needed, precision->regression};
    pl_stage stage = {.job = context};
    pl_context *squaring = pl_stage_until(&stage, 0.05);
    pl_status status = arena->failed || scratch.failed ? pl_out_of_memory(squaring)
                                                       : pl_for_ranges(squaring, p, 2048, square_range, &job);
    if (status == PL_OK)
        status = pl_for_ranges(pl_stage_until(&stage, 1), p, 32, regress_range, &job);
    if (status == PL_OK)
        status = list_children(&stage.context, arena, precision);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}

PL_VECTORIZED void pl_innovations(const pl_precision *precision, size_t first, size_t end, const float *weight,
                                  pl_lanes *in, pl_lanes *out) {
    for (size_t j = first; j < end; j++) {
        const pl_regression *regression = &precision->regression[j];
        float inverse = 1 / regression->variance;
        pl_lanes sum = {0};
        pl_lanes_add(sum, weight[j] * inverse, in[j]);
        for (size_t k = 0; k < regression->count; k++) {
            pl_link link = regression->parent[k];
            pl_lanes_add(sum, -link.slope * weight[link.other] * inverse, in[link.other]);
        }
        memcpy(out[j], sum, sizeof sum);
    }
}
