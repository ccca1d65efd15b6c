/* What a maximized partial likelihood says besides its estimate: residuals, the sandwich, and the score
 * test of proportional hazards. */
#include "survival/curves.h"
#include "survival/partial.h"

#include <cblas.h>
#include <math.h>

static void product(size_t rows, size_t size, const double *left, const double *right, double *result) {
    if (size > 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)size, (int)size, 1, left, (int)rows,
                    right, (int)size, 0, result, (int)rows);
}

/* What each event counts for in a score: 1, or a function of its time. */
typedef struct {
    const double *factor;   /* by event; NULL means 1 */
    const double *exposure; /* by row: the sum of the jumps that it faced, each times its factor */
} emphasis;

static double factor_of(emphasis how, size_t event) {
    return how.factor ? how.factor[event] : 1;
}

/* Column j's mean in the risk set of the tied events that start with this one. */
static double tied_mean(const pl_partial *at, size_t j, size_t first) {
    double sum = 0;
    for (size_t e = first; e < first + at->sets->tied[first]; e++)
        sum += at->mean[j * at->events + e];
    return sum / (double)at->sets->tied[first];
}

/* Each row's part of column j's score. */
static void score_residuals(pl_partial *at, size_t j, emphasis how, double *residual) {
    const pl_risk_sets *sets = at->sets;
    const double *x = at->x + j * at->n, *mean = at->mean + j * at->events;
    for (size_t e = 0; e < at->events; e++)
        at->by_event[e] = factor_of(how, e) * at->jump[e] * mean[e];
    pl_sum_events_faced(sets, at->by_event, at->by_slot, residual);
    for (size_t i = 0; i < at->n; i++)
        residual[i] = at->risk[i] * (residual[i] - x[i] * how.exposure[i]);
    for (size_t first = 0; first < at->events; first += sets->tied[first]) {
        double expected = tied_mean(at, j, first);
        for (size_t e = first; e < first + sets->tied[first]; e++)
            residual[sets->row[e]] +=
                factor_of(how, e) * sets->line.outcome.weight[sets->row[e]] * (x[sets->row[e]] - expected);
    }
}

/* A censoring lowers the later weights of all who have failed of a competing cause by then, which moves the score. */
static void add_censoring_residuals(pl_partial *at, size_t j, emphasis how, double *residual) {
    const pl_risk_sets *sets = at->sets;
    const pl_timeline *line = &sets->line;
    const double *x = at->x + j * at->n, *mean = at->mean + j * at->events;
    for (size_t s = 0, e = 0; s < line->strata; s++) {
        size_t end = line->first_slot[s + 1];
        double jumps = 0, means = 0, risk = 0, risk_x = 0, compensator = 0;
        for (size_t f = e; f < at->events && sets->row[f] < line->first_row[end]; f++) {
            double jump = sets->uncensored[line->exit[sets->row[f]]] * factor_of(how, f) * at->jump[f];
            jumps += jump;
            means += jump * mean[f];
        }
        for (size_t k = line->first_slot[s]; k < end; k++) {
            double effect = sets->censoring[k] > 0 ? (risk_x * jumps - risk * means) / sets->at_risk[k] : 0;
            compensator += effect * sets->censoring[k];
            for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++) {
                residual[i] += line->outcome.weight[i] * ((pl_cause_of(&line->outcome, i) == 0) * effect - compensator);
                risk += sets->staying[i] * at->risk[i];
                risk_x += sets->staying[i] * at->risk[i] * x[i];
            }
            for (; e < at->events && sets->row[e] < line->first_row[k + 1]; e++) {
                double jump = sets->uncensored[k] * factor_of(how, e) * at->jump[e];
                jumps -= jump;
                means -= jump * mean[e];
            }
        }
    }
}

/* The score residuals summed into `count` places, count x size. */
static double *gather_scores(pl_arena *arena, pl_partial *at, const double *factor, size_t count, const size_t *place) {
    double *scores = PL_NEW(arena, double, (count * at->size)), *exposure = PL_NEW(arena, double, factor ? at->n : 0);
    if (arena->failed)
        return NULL;
    if (factor) {
        for (size_t e = 0; e < at->events; e++)
            at->by_event[e] = factor[e] * at->jump[e];
        pl_sum_events_faced(at->sets, at->by_event, at->by_slot, exposure);
    }
    emphasis how = {factor, factor ? exposure : at->exposure};
    for (size_t j = 0; j < at->size; j++) {
        score_residuals(at, j, how, at->by_row);
        if (at->sets->staying)
            add_censoring_residuals(at, j, how, at->by_row);
        for (size_t i = 0; i < at->n; i++)
            scores[j * count + place[i]] += at->by_row[i];
    }
    return scores;
}

static void sum_squares(size_t rows, size_t size, const double *matrix, double *result) {
    if (size > 0)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)size, (int)size, (int)rows, 1, matrix, (int)rows,
                    matrix, (int)rows, 0, result, (int)size);
}

/* How far each unit moves each coefficient, units x size. */
static double *unit_moves(pl_arena *arena, pl_partial *at, const double *covariance) {
    size_t units = at->sets->line.units;
    double *scores = gather_scores(arena, at, NULL, units, at->sets->line.unit);
    double *moves = PL_NEW(arena, double, (units * at->size));
    if (arena->failed)
        return NULL;
    product(units, at->size, scores, covariance, moves);
    return moves;
}

/* One for each of the job's columns, from a matrix of units x size. */
static double *degrees_of(pl_arena *arena, const pl_partial *at, size_t columns, const double *matrix) {
    double *degrees = PL_NEW(arena, double, columns);
    for (size_t j = 0, units = at->sets->line.units; !arena->failed && j < at->size; j++)
        degrees[at->column[j]] = pl_sandwich_degrees(units, matrix + j * units, 1);
    return degrees;
}

static double *sandwich(pl_arena *arena, const pl_partial *at, size_t columns, const double *moves) {
    double *sum = PL_NEW(arena, double, (at->size * at->size));
    if (arena->failed)
        return NULL;
    sum_squares(at->sets->line.units, at->size, moves, sum);
    return pl_partial_spread(arena, at, columns, sum);
}

/* For the tied events that start with this one. */
static void set_schoenfeld(const pl_partial *at, size_t columns, size_t first, double *residuals) {
    const pl_risk_sets *sets = at->sets;
    for (size_t column = 0, j = 0; column < columns; column++) {
        bool kept = j < at->size && at->column[j] == column;
        double expected = kept ? tied_mean(at, j, first) : 0;
        for (size_t e = first; e < first + sets->tied[first]; e++)
            residuals[column * at->n + sets->line.row[sets->row[e]]] =
                kept ? at->x[j * at->n + sets->row[e]] - expected : 0;
        j += kept;
    }
}

static double *find_schoenfeld(pl_arena *arena, const pl_partial *at, size_t columns) {
    double *residuals = PL_NEW(arena, double, (at->n * columns));
    for (size_t cell = 0; residuals && cell < at->n * columns; cell++)
        residuals[cell] = NAN;
    for (size_t first = 0; residuals && first < at->events; first += at->sets->tied[first])
        set_schoenfeld(at, columns, first, residuals);
    return residuals;
}

static void find_residuals(pl_arena *arena, pl_partial *at, size_t columns, const double *covariance, pl_cox *fit) {
    const pl_timeline *line = &at->sets->line;
    double *scores = gather_scores(arena, at, NULL, at->n, line->row);
    fit->martingale = PL_NEW(arena, double, at->n);
    fit->influence = PL_NEW(arena, double, (at->n * columns));
    if (arena->failed)
        return;
    for (size_t i = 0; i < at->n; i++)
        fit->martingale[line->row[i]] =
            line->outcome.event[i] - at->risk[i] * at->exposure[i] / line->outcome.weight[i];
    for (size_t j = 0; j < at->size; j++)
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)at->n, (int)at->size, 1, scores, (int)at->n,
                    covariance + j * at->size, 1, 0, fit->influence + at->column[j] * at->n, 1);
}

/* The trend at each event, less its mean. Ranks and the Kaplan-Meier curve pool the strata and ignore the weights. */
static double *trend_values(pl_arena *arena, const pl_partial *at, pl_time_trend trend) {
    const pl_outcome *own = &at->sets->line.outcome;
    pl_timeline line;
    double *by_row = PL_NEW(arena, double, at->n), *values = PL_NEW(arena, double, at->events);
    pl_outcome pooled = {.n = own->n, .time = own->time, .event = own->event, .entry = own->entry};
    double *at_risk = pl_timeline_open(arena, &pooled, &line) ? PL_NEW(arena, double, line.slots) : NULL;
    if (!at_risk || arena->failed)
        return NULL;
    pl_sum_at_risk(&line, line.outcome.weight, at_risk);
    double survival = 1, mean = 0;
    for (size_t k = 0; k < line.slots; k++) {
        size_t first = line.first_row[k], end = line.first_row[k + 1];
        double choices[] = {0, line.time[k], log(line.time[k]), (double)(first + end + 1) / 2, 1 - survival};
        double events = 0;
        for (size_t i = first; i < end; i++) {
            by_row[line.row[i]] = choices[trend];
            events += line.outcome.event[i];
        }
        survival *= events > 0 ? 1 - events / at_risk[k] : 1;
    }
    for (size_t e = 0; e < at->events; e++)
        mean += by_row[at->sets->row[e]] / (double)at->events;
    for (size_t e = 0; e < at->events; e++)
        values[e] = by_row[at->sets->row[e]] - mean;
    return values;
}

static void test_trend(pl_arena *arena, pl_partial *at, const pl_cox_job *job, const double *covariance, pl_cox *fit) {
    const pl_risk_sets *sets = at->sets;
    size_t size = at->size, cells = size * size;
    double *trend = trend_values(arena, at, job->trend), *cross = PL_NEW(arena, double, 4 * cells);
    fit->trend_score = PL_NEW(arena, double, job->columns.count);
    if (!trend || arena->failed) {
        arena->failed = true;
        return;
    }
    double *own = cross + cells, *half = own + cells, *explained = half + cells;
    for (size_t j = 0; j < size; j++)
        for (size_t e = 0; e < at->events; e++)
            fit->trend_score[at->column[j]] +=
                trend[e] * (sets->line.outcome.weight[sets->row[e]] * at->x[j * at->n + sets->row[e]] -
                            sets->weight[e] * at->mean[j * at->events + e]);
    pl_partial_information(at, trend, cross);
    product(size, size, covariance, cross, half);
    if (job->robust) {
        size_t units = sets->line.units;
        double *plain = gather_scores(arena, at, NULL, units, sets->line.unit);
        double *drifting = gather_scores(arena, at, trend, units, sets->line.unit);
        if (arena->failed)
            return;
        if (size > 0)
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)units, (int)size, (int)size, -1, plain,
                        (int)units, half, (int)size, 1, drifting, (int)units);
        sum_squares(units, size, drifting, own);
        fit->trend_degrees = degrees_of(arena, at, job->columns.count, drifting);
    } else {
        for (size_t e = 0; e < at->events; e++)
            trend[e] *= trend[e];
        pl_partial_information(at, trend, own);
        product(size, size, cross, half, explained);
        cblas_daxpy((int)cells, -1, explained, 1, own, 1);
    }
    fit->trend_variance = pl_partial_spread(arena, at, job->columns.count, own);
}

void pl_partial_diagnose(pl_arena *arena, pl_partial *at, const pl_cox_job *job, const double *covariance,
                         pl_cox *fit) {
    size_t columns = job->columns.count;
    const double *moves = job->robust ? unit_moves(arena, at, covariance) : NULL;
    if (job->robust) {
        fit->robust = sandwich(arena, at, columns, moves);
        fit->degrees = degrees_of(arena, at, columns, moves);
    }
    if (job->residuals)
        find_residuals(arena, at, columns, covariance, fit);
    if (job->schoenfeld)
        fit->schoenfeld = find_schoenfeld(arena, at, columns);
    if (job->baseline)
        pl_partial_baseline(arena, at, columns, at->sets->staying ? NULL : moves, &fit->baseline);
    if (job->trend != PL_NO_TREND)
        test_trend(arena, at, job, covariance, fit);
}
