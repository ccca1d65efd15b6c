#include "plateau/survival.h"

#include "base/sort.h"

#include <math.h>

static pl_keyed *sorted_rows(pl_arena *arena, size_t n, const double *time) {
    pl_keyed *rows = PL_NEW(arena, pl_keyed, n);
    if (rows)
        pl_sort_values(n, time, rows);
    return rows;
}

/* The end of the run of equal times that starts at first, and the number of events in it. */
static size_t end_of_ties(size_t n, const pl_keyed *rows, const double *event, size_t first, double *events) {
    size_t end = first;
    *events = 0;
    do
        *events += event[rows[end++].index];
    while (end < n && rows[end].key == rows[first].key);
    return end;
}

pl_status pl_kaplan_meier(pl_context *context, pl_arena *arena, size_t n, const double *time, const double *event,
                          pl_curve *curve) {
    const pl_keyed *rows = sorted_rows(arena, n, time);
    double *all = PL_NEW(arena, double, 6 * n);
    if (!rows || !all)
        return pl_out_of_memory(context);
    *curve = (pl_curve){0, all, all + n, all + 2 * n, all + 3 * n, all + 4 * n, all + 5 * n};
    double survival = 1, greenwood = 0;
    for (size_t first = 0, end; first < n; first = end) {
        size_t k = curve->count++;
        double events, at_risk = (double)(n - first);
        end = end_of_ties(n, rows, event, first, &events);
        survival *= (at_risk - events) / at_risk;
        greenwood += events / (at_risk * (at_risk - events));
        curve->time[k] = rows[first].key;
        curve->at_risk[k] = at_risk;
        curve->events[k] = events;
        curve->censored[k] = (double)(end - first) - events;
        curve->survival[k] = survival;
        curve->greenwood[k] = greenwood;
    }
    return PL_OK;
}

/* Sets chi2 to difference' * variance^- * difference by elimination, which passes over dependent groups. */
static void solve_logrank(size_t groups, double *variance, double *difference, pl_logrank *test) {
    for (size_t g = 0; g < groups; g++) {
        double pivot = variance[g * groups + g];
        if (!(pivot > 1e-9 * test->expected[g]))
            continue;
        test->chi2 += difference[g] * difference[g] / pivot;
        test->df++;
        for (size_t h = g + 1; h < groups; h++) {
            double factor = variance[h * groups + g] / pivot;
            difference[h] -= factor * difference[g];
            for (size_t k = g + 1; k < groups; k++)
                variance[h * groups + k] -= factor * variance[g * groups + k];
        }
    }
}

pl_status pl_logrank_test(pl_context *context, pl_arena *arena, size_t n, const double *time, const double *event,
                          const size_t *group, size_t groups, pl_logrank *test) {
    const pl_keyed *rows = sorted_rows(arena, n, time);
    *test = (pl_logrank){.observed = PL_NEW(arena, double, groups), .expected = PL_NEW(arena, double, groups)};
    double *at_risk = PL_NEW(arena, double, groups), *variance = PL_NEW(arena, double, (groups * groups));
    double *difference = PL_NEW(arena, double, groups);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t i = 0; i < n; i++) {
        at_risk[group[i]]++;
        test->observed[group[i]] += event[i];
    }
    for (size_t first = 0, end; first < n; first = end) {
        double events, total = (double)(n - first);
        end = end_of_ties(n, rows, event, first, &events);
        double spread = total > 1 ? events * (total - events) / (total - 1) : 0;
        for (size_t g = 0; g < groups && events > 0; g++) {
            test->expected[g] += events * at_risk[g] / total;
            for (size_t h = 0; h < groups; h++)
                variance[g * groups + h] += spread * at_risk[g] / total * ((g == h) - at_risk[h] / total);
        }
        for (size_t i = first; i < end; i++)
            at_risk[group[rows[i].index]]--;
        if (pl_progress(context, (double)first / (double)n) != PL_OK)
            return PL_CANCELLED;
    }
    for (size_t g = 0; g < groups; g++)
        difference[g] = test->observed[g] - test->expected[g];
    solve_logrank(groups, variance, difference, test);
    return PL_OK;
}
