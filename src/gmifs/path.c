#include "plateau/gmifs.h"

#include "base/simd.h"
#include "gmifs/profile.h"
#include "gmifs/shortlist.h"
#include "plateau/metrics.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t count;
    size_t *row;
    pl_ranking *ranking;
    double *risk, *susceptible;
} held_out_rows;

/* One path in the making. */
typedef struct {
    const pl_problem *problem; /* NULL until it has begun */
    bool ended;
    pl_arena scratch;
    pl_profile profile;
    pl_candidates candidates[PL_PARTS];
    pl_shortlist *shortlist[PL_PARTS];
    long *net_moves[PL_PARTS]; /* each coefficient, in units of epsilon */
    size_t nonzero;
    held_out_rows held_out;
} walker;

typedef struct {
    const pl_gmifs_settings *settings;
    const pl_problem *problems;
    const pl_rounded_columns **rounded; /* for each problem and part */
    walker *walkers;
    pl_gmifs_path *paths;
    pl_arena *results;
} gmifs_batch;

static bool open_held_out(held_out_rows *self, pl_arena *arena, const pl_problem *problem) {
    size_t room = problem->held_out ? problem->outcome.n : 0;
    *self =
        (held_out_rows){0, PL_NEW(arena, size_t, room), NULL, PL_NEW(arena, double, room), PL_NEW(arena, double, room)};
    double *time = PL_NEW(arena, double, room), *event = PL_NEW(arena, double, room);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < room; i++)
        if (problem->held_out[i] != 0) {
            time[self->count] = problem->outcome.time[i];
            event[self->count] = problem->outcome.event[i];
            self->row[self->count++] = i;
        }
    self->ranking = pl_ranking_new(arena, self->count, time, event, problem->cutoff);
    return self->ranking != NULL;
}

static double held_out_loglik(const walker *self) {
    const pl_profile *profile = &self->profile;
    double sum = 0, log_shape = log(pl_profile_shape(profile));
    for (size_t k = 0; k < self->held_out.count; k++) {
        size_t i = self->held_out.row[k];
        sum += profile->row_loglik[i] + profile->event[i] * (log_shape - profile->log_time[i]);
    }
    return sum / (double)self->held_out.count;
}

/* The risk is summed afresh, since taking time out of the predictor would break ties by rounding. */
static double held_out_concordance(walker *self) {
    const pl_profile *profile = &self->profile;
    const pl_profile_part *latency = &profile->part[PL_LATENCY];
    held_out_rows *rows = &self->held_out;
    for (size_t k = 0; k < rows->count; k++) {
        rows->risk[k] = latency->candidates_sum[rows->row[k]];
        rows->susceptible[k] = profile->susceptible[rows->row[k]];
    }
    for (size_t c = 1; c <= self->problem->part[PL_LATENCY].forced.count; c++)
        for (size_t k = 0; k < rows->count; k++)
            rows->risk[k] += latency->estimate[c] * latency->design[c * profile->padded + rows->row[k]];
    bool weighted = self->problem->criterion == PL_BY_CURE_C && profile->cure;
    return pl_concordance(rows->ranking, rows->risk, weighted ? rows->susceptible : NULL);
}

static bool open_path(pl_gmifs_path *path, pl_arena *arena, const walker *self, size_t points) {
    *path = (pl_gmifs_path){.score = self->held_out.count > 0 ? PL_NEW(arena, double, points) : NULL};
    double **series[] = {
        &path->move[PL_INCIDENCE], &path->move[PL_LATENCY], &path->intercept, &path->shape, &path->rate, &path->loglik,
        &path->parameters};
    for (size_t s = 0; s < sizeof series / sizeof *series; s++)
        *series[s] = PL_NEW(arena, double, points);
    for (int p = 0; p < PL_PARTS; p++) {
        path->forced[p] = PL_NEW(arena, double *, self->problem->part[p].forced.count);
        for (size_t c = 0; path->forced[p] && c < self->problem->part[p].forced.count; c++)
            path->forced[p][c] = PL_NEW(arena, double, points);
    }
    return !arena->failed;
}

static void record_point(walker *self, pl_gmifs_path *path) {
    const pl_profile *profile = &self->profile;
    size_t k = path->points++;
    for (int p = profile->cure ? PL_INCIDENCE : PL_LATENCY; p < PL_PARTS; p++)
        for (size_t c = 0; c < self->problem->part[p].forced.count; c++)
            path->forced[p][c][k] = profile->part[p].estimate[1 + c];
    path->intercept[k] = profile->cure ? profile->part[PL_INCIDENCE].estimate[0] : INFINITY;
    path->shape[k] = pl_profile_shape(profile);
    path->rate[k] = pl_profile_rate(profile);
    path->loglik[k] = profile->loglik;
    path->parameters[k] = (double)(profile->size + self->nonzero);
    if (path->score)
        path->score[k] = self->problem->criterion == PL_BY_LOGLIK ? held_out_loglik(self) : held_out_concordance(self);
}

/* Picks one part's move and sets its nudge. Residuals vanish when no one is cured, and then no candidate has a claim.
 */
PL_VECTORIZED static long choose_move(walker *self, int p, double epsilon) {
    double *nudge = self->profile.part[p].nudge;
    const double *residual = self->profile.part[p].residual;
    bool informed = self->shortlist[p] && pl_dot(self->profile.padded, residual, residual) > 1e-10;
    long move = informed ? pl_shortlist_best(self->shortlist[p], residual) : 0;
    if (move == 0) {
        memset(nudge, 0, self->profile.padded * sizeof *nudge);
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
    for (size_t i = 0; i < self->problem->outcome.n; i++)
        nudge[i] = (x[i] - mean) * factor;
    return move;
}

static bool open_candidates(walker *self, pl_arena *arena, const pl_rounded_columns *const *rounded) {
    for (int p = 0; p < PL_PARTS; p++) {
        if (!rounded[p])
            continue;
        if (p == PL_LATENCY && rounded[p] == rounded[PL_INCIDENCE])
            self->candidates[p] = self->candidates[PL_INCIDENCE];
        else if (!pl_candidates_open(&self->candidates[p], arena, rounded[p], self->profile.training))
            return false;
        self->shortlist[p] = pl_shortlist_new(arena, &self->candidates[p], self->profile.training);
        self->net_moves[p] = PL_NEW(arena, long, rounded[p]->exact.count);
    }
    return !arena->failed;
}

/* In a step, an unpenalized parameter costs about as much as this many candidates. */
enum { PARAMETER_COST = 64, COST_A_POLL = 1 << 27, MOST_STEPS_A_POLL = 128 };

static size_t steps_a_poll(const walker *self) {
    const pl_part *part = self->problem->part;
    size_t width =
        PARAMETER_COST * self->profile.size + part[PL_INCIDENCE].candidates.count + part[PL_LATENCY].candidates.count;
    return pl_smaller(MOST_STEPS_A_POLL, 1 + COST_A_POLL / (self->profile.padded * width));
}

/* Says whether the path goes on. A step after which the likelihood has no maximum ends it before that step: the model
 * has saturated. */
static bool take_step(walker *self, const pl_gmifs_settings *settings, pl_gmifs_path *path) {
    size_t step = path->points;
    double before = self->profile.loglik;
    for (int p = 0; p < PL_PARTS; p++)
        path->move[p][step] = (double)choose_move(self, p, settings->epsilon);
    bool moved = path->move[PL_INCIDENCE][step] != 0 || path->move[PL_LATENCY][step] != 0;
    if (!moved || !pl_profile_nudge(&self->profile))
        return false;
    record_point(self, path);
    return !(fabs(self->profile.loglik - before) < settings->tolerance);
}

static pl_status begin_path(pl_context *context, const gmifs_batch *batch, size_t index) {
    walker *self = &batch->walkers[index];
    self->problem = &batch->problems[index];
    pl_status status = pl_profile_open(context, &self->scratch, self->problem, batch->settings, &self->profile);
    if (status != PL_OK)
        return status;
    if (!open_candidates(self, &self->scratch, batch->rounded + PL_PARTS * index) ||
        !open_held_out(&self->held_out, &self->scratch, self->problem) ||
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
            (slot % PL_PARTS == PL_INCIDENCE && !batch->settings->cure))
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
