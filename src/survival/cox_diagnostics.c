/* What a maximized partial likelihood says besides its estimate: residuals, the sandwich, the baseline, and the score
 * test of proportional hazards. */
#include "survival/partial.h"

#include <cblas.h>
#include <math.h>

static void product(size_t rows, size_t size, const double *left, const double *right, double *result) {
    if (size > 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)size, (int)size, 1, left, (int)rows,
                    right, (int)size, 0, result, (int)rows);
}

/* Each row's part of column j's score. */
static void score_residuals(pl_partial *at, size_t j, double *residual) {
    const pl_risk_sets *sets = at->sets;
    const double *x = at->x + j * at->n, *mean = at->mean + j * at->events;
    for (size_t e = 0; e < at->events; e++)
        at->by_event[e] = at->jump[e] * mean[e];
    pl_sum_events_faced(sets, at->by_event, at->by_slot, residual);
    for (size_t i = 0; i < at->n; i++)
        residual[i] = at->risk[i] * (residual[i] - x[i] * at->exposure[i]);
    for (size_t first = 0; first < at->events; first += sets->tied[first]) {
        double expected = 0;
        for (size_t e = first; e < first + sets->tied[first]; e++)
            expected += mean[e] / (double)sets->tied[first];
        for (size_t e = first; e < first + sets->tied[first]; e++)
            residual[sets->row[e]] += sets->line.outcome.weight[sets->row[e]] * (x[sets->row[e]] - expected);
    }
}

/* A censoring lowers the later weights of all who have failed of a competing cause by then, which moves the score. */
static void add_censoring_residuals(pl_partial *at, size_t j, double *residual) {
    const pl_risk_sets *sets = at->sets;
    const pl_timeline *line = &sets->line;
    const double *x = at->x + j * at->n, *mean = at->mean + j * at->events;
    for (size_t s = 0, e = 0; s < line->strata; s++) {
        size_t end = line->first_slot[s + 1];
        double jumps = 0, means = 0, risk = 0, risk_x = 0, compensator = 0;
        for (size_t f = e; f < at->events && sets->row[f] < line->first_row[end]; f++) {
            jumps += sets->uncensored[line->exit[sets->row[f]]] * at->jump[f];
            means += sets->uncensored[line->exit[sets->row[f]]] * at->jump[f] * mean[f];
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
                jumps -= sets->uncensored[k] * at->jump[e];
                means -= sets->uncensored[k] * at->jump[e] * mean[e];
            }
        }
    }
}

/* The score residuals summed into `count` places, count x size. */
static double *gather_scores(pl_arena *arena, pl_partial *at, size_t count, const size_t *place) {
    double *scores = PL_NEW(arena, double, (count * at->size));
    for (size_t j = 0; scores && j < at->size; j++) {
        score_residuals(at, j, at->by_row);
        if (at->sets->staying)
            add_censoring_residuals(at, j, at->by_row);
        for (size_t i = 0; i < at->n; i++)
            scores[j * count + place[i]] += at->by_row[i];
    }
    return scores;
}

static double *sandwich(pl_arena *arena, pl_partial *at, size_t columns, const double *covariance) {
    size_t size = at->size, units = at->sets->line.units;
    double *scores = gather_scores(arena, at, units, at->sets->line.unit);
    double *meat = PL_NEW(arena, double, (size * size)), *half = PL_NEW(arena, double, (size * size));
    if (arena->failed)
        return NULL;
    if (size > 0)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)size, (int)size, (int)units, 1, scores, (int)units,
                    scores, (int)units, 0, meat, (int)size);
    product(size, size, covariance, meat, half);
    product(size, size, half, covariance, meat);
    return pl_partial_spread(arena, at, columns, meat);
}

static void find_residuals(pl_arena *arena, pl_partial *at, size_t columns, const double *covariance, pl_cox *fit) {
    const pl_timeline *line = &at->sets->line;
    double *scores = gather_scores(arena, at, at->n, line->row);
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

/* Sums values by event into the baseline's entries, cumulatively within strata. */
static void accumulate(const pl_partial *at, const pl_cox_baseline *baseline, const double *factor, double scale,
                       double *sums) {
    for (size_t e = 0, k = 0; e < at->events; k++) {
        sums[k] = k > 0 && baseline->stratum[k] == baseline->stratum[k - 1] ? sums[k - 1] : 0;
        for (size_t end = e + at->sets->tied[e]; e < end; e++)
            sums[k] += scale * at->jump[e] * (factor ? factor[e] : 1);
    }
}

static void find_baseline(pl_arena *arena, pl_partial *at, size_t columns, bool sampled, pl_cox_baseline *baseline) {
    const pl_risk_sets *sets = at->sets;
    const pl_outcome *outcome = &sets->line.outcome;
    for (size_t e = 0; e < at->events; e += sets->tied[e])
        baseline->count++;
    double **fields[] = {&baseline->stratum, &baseline->time, &baseline->hazard, &baseline->variance};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++)
        *fields[k] = PL_NEW(arena, double, baseline->count);
    baseline->gradient = PL_NEW(arena, double, (baseline->count * columns));
    if (arena->failed)
        return;
    for (size_t e = 0, k = 0; e < at->events; e += sets->tied[e], k++) {
        baseline->stratum[k] = outcome->stratum ? outcome->stratum[sets->row[e]] : 1;
        baseline->time[k] = outcome->time[sets->row[e]];
    }
    /* A sampling weight scales one event's jump, where a count would stand for that many events. */
    double scale = exp(-at->shift);
    for (size_t e = 0; e < at->events; e++)
        at->by_event[e] = (sampled ? sets->weight[e] : 1) / at->total[e];
    accumulate(at, baseline, NULL, scale, baseline->hazard);
    accumulate(at, baseline, at->by_event, scale * scale, baseline->variance);
    for (size_t j = 0; j < at->size; j++)
        accumulate(at, baseline, at->mean + j * at->events, -scale,
                   baseline->gradient + at->column[j] * baseline->count);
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
    for (size_t e = 0; e < at->events; e++)
        trend[e] *= trend[e];
    pl_partial_information(at, trend, own);
    product(size, size, cross, covariance, half);
    product(size, size, half, cross, explained);
    for (size_t k = 0; k < cells; k++)
        own[k] -= explained[k];
    fit->trend_variance = pl_partial_spread(arena, at, job->columns.count, own);
}

void pl_partial_diagnose(pl_arena *arena, pl_partial *at, const pl_cox_job *job, const double *covariance,
                         pl_cox *fit) {
    size_t columns = job->columns.count;
    if (job->robust)
        fit->robust = sandwich(arena, at, columns, covariance);
    if (job->residuals)
        find_residuals(arena, at, columns, covariance, fit);
    if (job->baseline)
        find_baseline(arena, at, columns, job->robust, &fit->baseline);
    if (job->trend != PL_NO_TREND)
        test_trend(arena, at, job, covariance, fit);
}
