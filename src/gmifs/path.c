#include "plateau/gmifs.h"

#include "gmifs/shortlist.h"
#include "solve/held_out.h"
#include "solve/regression.h"

#include <stdlib.h>
#include <string.h>

/* One path in the making. */
typedef struct {
    const pl_problem *problem; /* NULL until it has begun */
    bool ended;
    pl_arena scratch;
    pl_clock clock;
    pl_regression *fit; /* of the unpenalized parameters, with the candidates' sums as its offsets */
    pl_predictors change;
    pl_candidates candidates[PL_PARTS];
    pl_shortlist *shortlist[PL_PARTS];
    long *net_moves[PL_PARTS]; /* each coefficient, in units of epsilon */
    size_t nonzero;
    pl_held_out held;
} walker;

typedef struct {
    const pl_gmifs_settings *settings;
    const pl_problem *problems;
    const pl_rounded_columns **rounded; /* for each problem and part */
    walker *walkers;
    pl_gmifs_path *paths;
    pl_arena *results;
} gmifs_batch;

static bool open_path(pl_gmifs_path *path, pl_arena *arena, const walker *self, size_t points) {
    *path = (pl_gmifs_path){.score = self->held.count > 0 ? PL_NEW(arena, double, points) : NULL};
    double **series[] = {&path->move[PL_INCIDENCE], &path->move[PL_LATENCY], &path->intercept, &path->loglik,
                         &path->parameters};
    for (size_t s = 0; s < sizeof series / sizeof *series; s++)
        *series[s] = PL_NEW(arena, double, points);
    for (size_t k = 0; k < self->clock.size; k++)
        path->baseline[k] = PL_NEW(arena, double, points);
    for (int p = 0; p < PL_PARTS; p++) {
        path->forced[p] = PL_NEW(arena, double *, self->problem->part[p].forced.count);
        for (size_t c = 0; path->forced[p] && c < self->problem->part[p].forced.count; c++)
            path->forced[p][c] = PL_NEW(arena, double, points);
    }
    return !arena->failed;
}

static void record_point(walker *self, pl_gmifs_path *path) {
    pl_regression *fit = self->fit;
    const double *estimate = fit->parameters;
    bool cure = pl_model_has_cure(&self->clock.model);
    double numbers[PL_MOST_BASELINE];
    size_t point = path->points++;
    path->intercept[point] = cure ? *estimate++ : INFINITY;
    for (int p = cure ? PL_INCIDENCE : PL_LATENCY; p < PL_PARTS; p++)
        for (size_t c = 0; c < self->problem->part[p].forced.count; c++)
            path->forced[p][c][point] = *estimate++;
    pl_clock_report(&self->clock, fit->theta, numbers);
    for (size_t k = 0; k < self->clock.size; k++)
        path->baseline[k][point] = numbers[k];
    path->loglik[point] = fit->newton.reached;
    path->parameters[point] = (double)(fit->size + self->nonzero);
    if (path->score)
        path->score[point] = pl_held_out_score(&self->held, fit->likelihood, fit->predictors, fit->theta, 0);
}

/* Picks one part's move and sets its change. Residuals vanish when no one is cured, and then no candidate has a claim.
 */
PL_VECTORIZED static long choose_move(walker *self, int p, double epsilon) {
    const size_t n = self->problem->outcome.n;
    const double *residual = self->fit->likelihood->rows.slope.part[p];
    double *change = self->change.part[p];
    bool informed = self->shortlist[p] && pl_dot(pl_padded(n), residual, residual) > 1e-10;
    long move = informed ? pl_shortlist_best(self->shortlist[p], residual) : 0;
    if (move == 0) {
        memset(change, 0, n * sizeof *change);
        return 0;
    }
    size_t j = (size_t)labs(move) - 1;
    long sign = move > 0 ? 1 : -1, *net = &self->net_moves[p][j];
    self->nonzero += *net == 0;
    *net += sign;
    self->nonzero -= *net == 0;

    const double *x = self->problem->part[p].candidates.column[j];
    double mean = self->candidates[p].mean[j], factor = (double)sign * epsilon * self->candidates[p].scale[j];
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        change[i] = (x[i] - mean) * factor;
    return move;
}

static bool open_candidates(walker *self, pl_arena *arena, const pl_rounded_columns *const *rounded) {
    double count, *training = pl_training_rows(arena, self->problem, &count);
    self->change = pl_predictors_new(arena, self->problem->outcome.n);
    for (int p = 0; p < PL_PARTS && training; p++) {
        if (!rounded[p])
            continue;
        if (p == PL_LATENCY && rounded[p] == rounded[PL_INCIDENCE])
            self->candidates[p] = self->candidates[PL_INCIDENCE];
        else if (!pl_candidates_open(&self->candidates[p], arena, rounded[p], training, count))
            return false;
        self->shortlist[p] = pl_shortlist_new(arena, &self->candidates[p], training);
        self->net_moves[p] = PL_NEW(arena, long, rounded[p]->exact.count);
    }
    return !arena->failed;
}

/* In a step, an unpenalized parameter costs about as much as this many candidates. */
enum { PARAMETER_COST = 64, COST_A_POLL = 1 << 27, MOST_STEPS_A_POLL = 128 };

static size_t steps_a_poll(const walker *self) {
    const pl_part *part = self->problem->part;
    size_t width =
        PARAMETER_COST * self->fit->size + part[PL_INCIDENCE].candidates.count + part[PL_LATENCY].candidates.count;
    return pl_smaller(MOST_STEPS_A_POLL, 1 + COST_A_POLL / (self->fit->design.padded * width));
}

/* Says whether the path goes on. A step after which the likelihood has no maximum ends it before that step: the model
 * has saturated. */
static bool take_step(walker *self, const pl_gmifs_settings *settings, pl_gmifs_path *path) {
    size_t step = path->points;
    double before = self->fit->newton.reached;
    for (int p = 0; p < PL_PARTS; p++)
        path->move[p][step] = (double)choose_move(self, p, settings->epsilon);
    bool moved = path->move[PL_INCIDENCE][step] != 0 || path->move[PL_LATENCY][step] != 0;
    if (!moved || !pl_regression_shift(self->fit, self->change))
        return false;
    record_point(self, path);
    return !(fabs(self->fit->newton.reached - before) < settings->tolerance);
}

static pl_status fit_forced(pl_context *context, walker *self, const pl_model *model) {
    self->clock = pl_clock_of(model, &self->problem->outcome);
    pl_status status = pl_regression_open(context, &self->scratch, self->problem, &self->clock, &self->fit);
    if (status != PL_OK)
        return status;
    pl_newton_stop stop = pl_regression_maximize(context, self->fit);
    if (stop == PL_NEWTON_CONVERGED || stop == PL_NEWTON_CANCELLED)
        return stop == PL_NEWTON_CONVERGED ? PL_OK : PL_CANCELLED;
    return pl_fail(context, PL_NUMERICAL,
                   "the model without candidates has no maximum; force in fewer variables, or use model = "
                   "\"exponential\" if the event times barely differ");
}

static pl_status begin_path(pl_context *context, const gmifs_batch *batch, size_t index) {
    walker *self = &batch->walkers[index];
    self->problem = &batch->problems[index];
    pl_status status = fit_forced(context, self, &batch->settings->model);
    if (status == PL_OK && self->problem->held_out)
        status = pl_held_out_open(&self->held, context, &self->scratch, self->problem, self->fit->likelihood, 0);
    if (status != PL_OK)
        return status;
    if (!open_candidates(self, &self->scratch, batch->rounded + PL_PARTS * index) ||
        !open_path(&batch->paths[index], batch->results, self, batch->settings->steps + 1))
        return pl_out_of_memory(context);
    record_point(self, &batch->paths[index]);
    return PL_OK;
}

static pl_status walk(pl_context *context, void *data, size_t index, double until) {
    const gmifs_batch *batch = data;
    walker *self = &batch->walkers[index];
    pl_gmifs_path *path = &batch->paths[index];
    double steps = (double)batch->settings->steps;
    pl_status status = self->problem ? PL_OK : begin_path(context, batch, index);
    size_t interval = status == PL_OK ? steps_a_poll(self) : 1;
    while (status == PL_OK && !self->ended && (double)path->points <= until * steps) {
        self->ended = !take_step(self, batch->settings, path);
        if (path->points % interval == 0)
            status = pl_progress(context, (double)(path->points - 1) / steps);
    }
    if (until == 1)
        pl_arena_free(&self->scratch);
    return status;
}

static bool is_rounding_of(const pl_rounded_columns *rounded, size_t n, pl_columns columns) {
    return rounded && rounded->n == n && pl_same_columns(rounded->exact, columns);
}

/* Rounds each distinct list of candidates once. */
static pl_status round_candidates(pl_context *context, pl_arena *arena, gmifs_batch *batch, size_t count) {
    batch->rounded = PL_NEW(arena, const pl_rounded_columns *, (PL_PARTS * count));
    pl_rounded_columns *store = PL_NEW(arena, pl_rounded_columns, PL_PARTS * count);
    pl_status status = arena->failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t slot = 0; slot < PL_PARTS * count && status == PL_OK; slot++) {
        const pl_problem *problem = &batch->problems[slot / PL_PARTS];
        pl_columns columns = problem->part[slot % PL_PARTS].candidates;
        if (problem->outcome.n == 0 || columns.count == 0 ||
            (slot % PL_PARTS == PL_INCIDENCE && !pl_model_has_cure(&batch->settings->model)))
            continue;
        for (size_t earlier = 0; earlier < slot && !batch->rounded[slot]; earlier++)
            if (is_rounding_of(batch->rounded[earlier], problem->outcome.n, columns))
                batch->rounded[slot] = batch->rounded[earlier];
        if (!batch->rounded[slot]) {
            batch->rounded[slot] = &store[slot];
            status = pl_round_columns(context, arena, problem->outcome.n, columns, &store[slot]);
        }
    }
    return status;
}

pl_status pl_gmifs(pl_context *context, pl_arena *arena, const pl_gmifs_settings *settings, size_t count,
                   const pl_problem *problems, pl_gmifs_path *paths) {
    if (pl_model_has_steps(&settings->model))
        return pl_fail(context, PL_BAD_INPUT, "GMIFS needs a smooth baseline");
    pl_arena scratch = {0};
    gmifs_batch batch = {settings, problems, NULL, PL_NEW(&scratch, walker, count), paths, arena};
    pl_status status = round_candidates(context, &scratch, &batch, count);
    if (status == PL_OK)
        status = pl_take_turns(context, count, walk, &batch);
    for (size_t i = 0; batch.walkers && i < count; i++)
        pl_arena_free(&batch.walkers[i].scratch);
    pl_arena_free(&scratch);
    return status;
}
