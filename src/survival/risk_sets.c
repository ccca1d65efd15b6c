#include "survival/risk_sets.h"

#include <string.h>

static void list_events(pl_risk_sets *sets, bool efron) {
    const pl_timeline *line = &sets->line;
    for (size_t k = 0; k < line->slots; k++) {
        size_t first = sets->events;
        double weight = 0;
        for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++)
            if (line->outcome.event[i] > 0 && line->outcome.weight[i] > 0) {
                sets->row[sets->events++] = i;
                weight += line->outcome.weight[i];
            }
        size_t tied = sets->events - first;
        sets->has_gone |= efron && tied > 1;
        for (size_t e = first; e < sets->events; e++) {
            sets->tied[e] = tied;
            sets->weight[e] = weight / (double)tied;
            sets->gone[e] = efron ? (double)(e - first) / (double)tied : 0;
        }
    }
}

static void follow_censoring(pl_risk_sets *sets) {
    const pl_timeline *line = &sets->line;
    pl_sum_at_risk(line, line->outcome.weight, sets->at_risk);
    for (size_t s = 0; s < line->strata; s++) {
        double uncensored = 1;
        for (size_t k = line->first_slot[s]; k < line->first_slot[s + 1]; k++) {
            sets->uncensored[k] = uncensored;
            for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++) {
                size_t cause = pl_cause_of(&line->outcome, i);
                if (line->outcome.weight[i] > 0) {
                    sets->censoring[k] += cause == 0 ? line->outcome.weight[i] / sets->at_risk[k] : 0;
                    sets->staying[i] = cause > 1 ? 1 / uncensored : 0;
                }
            }
            uncensored *= 1 - sets->censoring[k];
        }
    }
}

const pl_risk_sets *pl_risk_sets_open(pl_arena *arena, const pl_outcome *outcome, pl_risk_rule rule) {
    pl_risk_sets *sets = PL_NEW(arena, pl_risk_sets, 1);
    if (!sets || !pl_timeline_open(arena, outcome, &sets->line))
        return NULL;
    size_t events = 0;
    for (size_t i = 0; i < outcome->n; i++)
        events += outcome->event[i] > 0;
    sets->row = PL_NEW(arena, size_t, events);
    sets->tied = PL_NEW(arena, size_t, events);
    sets->weight = PL_NEW(arena, double, events);
    sets->gone = PL_NEW(arena, double, events);
    if (rule == PL_FINE_GRAY) {
        sets->staying = PL_NEW(arena, double, outcome->n);
        sets->uncensored = PL_NEW(arena, double, sets->line.slots);
        sets->at_risk = PL_NEW(arena, double, sets->line.slots);
        sets->censoring = PL_NEW(arena, double, sets->line.slots);
    }
    if (arena->failed)
        return NULL;
    list_events(sets, rule == PL_EFRON);
    if (rule == PL_FINE_GRAY)
        follow_censoring(sets);
    return sets;
}

static void add_those_staying(const pl_risk_sets *sets, const double *by_row, double *by_slot) {
    const pl_timeline *line = &sets->line;
    for (size_t s = 0; s < line->strata; s++) {
        double sum = 0;
        for (size_t k = line->first_slot[s]; k < line->first_slot[s + 1]; k++) {
            by_slot[k] += sets->uncensored[k] * sum;
            for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++)
                sum += sets->staying[i] * by_row[i];
        }
    }
}

void pl_sum_risk_sets(const pl_risk_sets *sets, const double *by_row, double *by_slot, double *by_event) {
    pl_sum_at_risk(&sets->line, by_row, by_slot);
    if (sets->staying)
        add_those_staying(sets, by_row, by_slot);
    for (size_t e = 0; e < sets->events; e++)
        by_event[e] = by_slot[sets->line.exit[sets->row[e]]];
    for (size_t first = 0; sets->has_gone && first < sets->events; first += sets->tied[first]) {
        double failing = 0;
        for (size_t e = first; e < first + sets->tied[first]; e++)
            failing += by_row[sets->row[e]];
        for (size_t e = first; e < first + sets->tied[first]; e++)
            by_event[e] -= sets->gone[e] * failing;
    }
}

static void add_faced_while_staying(const pl_risk_sets *sets, const double *by_event, double *by_row) {
    const pl_timeline *line = &sets->line;
    for (size_t s = line->strata, e = sets->events; s-- > 0;) {
        double later = 0;
        for (size_t k = line->first_slot[s + 1]; k-- > line->first_slot[s];) {
            for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++)
                by_row[i] += sets->staying[i] * later;
            for (; e > 0 && sets->row[e - 1] >= line->first_row[k]; e--)
                later += sets->uncensored[k] * by_event[e - 1];
        }
    }
}

void pl_sum_events_faced(const pl_risk_sets *sets, const double *by_event, double *by_slot, double *by_row) {
    memset(by_slot, 0, sets->line.slots * sizeof *by_slot);
    for (size_t e = 0; e < sets->events; e++)
        by_slot[sets->line.exit[sets->row[e]]] += by_event[e];
    pl_sum_while_at_risk(&sets->line, by_slot, by_row);
    if (sets->staying)
        add_faced_while_staying(sets, by_event, by_row);
    for (size_t first = 0; sets->has_gone && first < sets->events; first += sets->tied[first]) {
        double missed = 0;
        for (size_t e = first; e < first + sets->tied[first]; e++)
            missed += sets->gone[e] * by_event[e];
        for (size_t e = first; e < first + sets->tied[first]; e++)
            by_row[sets->row[e]] -= missed;
    }
}
