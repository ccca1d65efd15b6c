/* The cumulative baseline hazard of a maximized partial likelihood, and its errors. */
#include "survival/curves.h"
#include "survival/partial.h"

#include <math.h>
#include <string.h>

/* Sums values by event into the baseline's entries, cumulatively within strata. */
static void accumulate(const pl_partial *at, const pl_cox_baseline *baseline, const double *factor, double scale,
                       double *sums) {
    for (size_t e = 0, k = 0; e < at->events; k++) {
        sums[k] = k > 0 && baseline->stratum[k] == baseline->stratum[k - 1] ? sums[k - 1] : 0;
        for (size_t end = e + at->sets->tied[e]; e < end; e++)
            sums[k] += scale * at->jump[e] * (factor ? factor[e] : 1);
    }
}

/* A unit's influence on the hazard so far is a - b * drain, where all units share the drain. Its a and b change only
 * when one of its rows enters or exits, so running sums over the units give the errors at every time in one pass. */
typedef struct {
    const pl_partial *at;
    const double *moves;
    double (*state)[2];
    size_t *stratum; /* in which each unit's state was last set */
    double drain, squares[2 * 2];
    double (*with_moves)[2];
} influences;

static void change_state(influences *all, size_t stratum, size_t row, double a, double b) {
    const pl_timeline *line = &all->at->sets->line;
    size_t unit = line->unit[row];
    double *state = all->state[unit];
    if (all->stratum[unit] != stratum)
        state[0] = state[1] = 0;
    all->stratum[unit] = stratum;
    pl_add_outer(2, -1, state, all->squares);
    state[0] += a;
    state[1] += b;
    pl_add_outer(2, 1, state, all->squares);
    for (size_t j = 0; j < all->at->size; j++) {
        all->with_moves[j][0] += a * all->moves[j * line->units + unit];
        all->with_moves[j][1] += b * all->moves[j * line->units + unit];
    }
}

static void set_errors(const influences *all, double scale, size_t entry, pl_cox_baseline *baseline) {
    double drain = all->drain, variance = all->squares[0] - drain * (2 * all->squares[1] - drain * all->squares[3]);
    baseline->variance[entry] = scale * scale * fmax(variance, 0);
    for (size_t j = 0; j < all->at->size; j++)
        baseline->shared[all->at->column[j] * baseline->count + entry] =
            scale * (all->with_moves[j][0] - drain * all->with_moves[j][1]);
}

static void find_robust_errors(pl_arena *arena, const pl_partial *at, const double *moves, double scale,
                               pl_cox_baseline *baseline) {
    const pl_timeline *line = &at->sets->line;
    influences all = {.at = at,
                      .moves = moves,
                      .state = pl_alloc(arena, line->units, sizeof *all.state),
                      .stratum = PL_NEW(arena, size_t, line->units),
                      .with_moves = pl_alloc(arena, at->size, sizeof *all.with_moves)};
    for (size_t s = 0, arrived = 0, e = 0, entry = 0; s < line->strata && !arena->failed; s++) {
        all.drain = 0;
        memset(all.squares, 0, sizeof all.squares);
        memset(all.with_moves, 0, at->size * sizeof *all.with_moves);
        for (size_t k = line->first_slot[s]; k < line->first_slot[s + 1]; k++) {
            for (; arrived < at->n && line->enter[line->arrival[arrived]] == k; arrived++) {
                size_t i = line->arrival[arrived];
                change_state(&all, s, i, at->risk[i] * all.drain, at->risk[i]);
            }
            double per_event = 0;
            for (; e < at->events && at->sets->row[e] < line->first_row[k + 1]; e++) {
                all.drain += at->jump[e] / at->total[e];
                per_event += 1 / at->total[e] / (double)at->sets->tied[e];
            }
            for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++) {
                double failed = line->outcome.weight[i] * line->outcome.event[i] * per_event;
                change_state(&all, s, i, failed - at->risk[i] * all.drain, -at->risk[i]);
            }
            if (per_event > 0)
                set_errors(&all, scale, entry++, baseline);
        }
    }
}

void pl_partial_baseline(pl_arena *arena, pl_partial *at, size_t columns, const double *moves,
                         pl_cox_baseline *baseline) {
    const pl_risk_sets *sets = at->sets;
    const pl_outcome *outcome = &sets->line.outcome;
    for (size_t e = 0; e < at->events; e += sets->tied[e])
        baseline->count++;
    double **fields[] = {&baseline->stratum, &baseline->time, &baseline->hazard, &baseline->variance};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++)
        *fields[k] = PL_NEW(arena, double, baseline->count);
    baseline->gradient = PL_NEW(arena, double, (baseline->count * columns));
    baseline->shared = PL_NEW(arena, double, (baseline->count * columns));
    if (arena->failed)
        return;
    for (size_t e = 0, k = 0; e < at->events; e += sets->tied[e], k++) {
        baseline->stratum[k] = outcome->stratum ? outcome->stratum[sets->row[e]] : 1;
        baseline->time[k] = outcome->time[sets->row[e]];
    }
    double scale = exp(-at->shift);
    for (size_t e = 0; e < at->events; e++)
        at->by_event[e] = 1 / at->total[e];
    accumulate(at, baseline, NULL, scale, baseline->hazard);
    accumulate(at, baseline, at->by_event, scale * scale, baseline->variance);
    for (size_t j = 0; j < at->size; j++)
        accumulate(at, baseline, at->mean + j * at->events, -scale,
                   baseline->gradient + at->column[j] * baseline->count);
    if (moves)
        find_robust_errors(arena, at, moves, scale, baseline);
}
