/* Kaplan-Meier and Aalen-Johansen curves, and the restricted mean. */
#include "survival/curves.h"

#include "base/simd.h"

enum { ANY_CAUSE = 0 };

pl_curve pl_new_curve(pl_arena *arena, size_t count) {
    pl_curve curve = {.count = count};
    double **fields[] = {&curve.time,     &curve.at_risk, &curve.events, &curve.censored,
                         &curve.estimate, &curve.se,      &curve.hazard};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++)
        *fields[k] = PL_NEW(arena, double, count);
    return curve;
}

static bool fails_of(const pl_timeline *line, size_t row, size_t cause) {
    size_t own = pl_cause_of(&line->outcome, row);
    return cause == ANY_CAUSE ? own > 0 : own == cause;
}

/* Fills in the counts and the cumulative hazard. */
static void count_exits(const pl_timeline *line, size_t cause, pl_curve *curve) {
    pl_sum_at_risk(line, line->outcome.weight, curve->at_risk);
    for (size_t i = 0; i < line->outcome.n; i++) {
        curve->events[line->exit[i]] += fails_of(line, i, cause) ? line->outcome.weight[i] : 0;
        curve->censored[line->exit[i]] += fails_of(line, i, ANY_CAUSE) ? 0 : line->outcome.weight[i];
    }
    double hazard = 0;
    for (size_t k = 0; k < line->slots; k++) {
        curve->time[k] = line->time[k];
        curve->hazard[k] = hazard += curve->events[k] > 0 ? curve->events[k] / curve->at_risk[k] : 0;
    }
}

static double hazard_at(const pl_curve *curve, size_t k) {
    return curve->events[k] > 0 ? curve->events[k] / curve->at_risk[k] : 0;
}

/* One over the weight that survives a slot; zero if none does, since nothing then depends on it. */
static double per_survivor(const pl_curve *curve, size_t k) {
    double left = curve->at_risk[k] - curve->events[k];
    return left > 1e-12 * curve->at_risk[k] ? 1 / left : 0;
}

bool pl_product_limit(pl_arena *arena, const pl_outcome *outcome, pl_timeline *line, pl_curve *curve) {
    if (!pl_timeline_open(arena, outcome, line))
        return false;
    *curve = pl_new_curve(arena, line->slots);
    if (arena->failed)
        return false;
    count_exits(line, ANY_CAUSE, curve);
    double survival = 1, greenwood = 0;
    for (size_t k = 0; k < curve->count; k++) {
        if (curve->events[k] > 0)
            survival *= per_survivor(curve, k) > 0 ? (curve->at_risk[k] - curve->events[k]) / curve->at_risk[k] : 0;
        greenwood += hazard_at(curve, k) * per_survivor(curve, k);
        curve->estimate[k] = survival;
        curve->se[k] = survival * sqrt(greenwood);
    }
    return true;
}

/* A unit's influence on the incidence F at any time is state . (1, -F, F * q - p), where p and q are sums over the
 * slots so far that all units share. Its state changes only when one of its rows enters or exits, so the sum of the
 * states' outer products gives the variance at every time in one pass. */
typedef struct {
    double (*state)[3];
    double products[3 * 3];
} influences;

static void change_state(influences *all, size_t unit, double weight, double p, double q, double at_risk) {
    double *state = all->state[unit];
    pl_add_outer(3, -1, state, all->products);
    state[0] += weight * p;
    state[1] += weight * q;
    state[2] += weight * at_risk;
    pl_add_outer(3, 1, state, all->products);
}

static double influence_se(const influences *all, double incidence, double p, double q) {
    double mix[3] = {1, -incidence, incidence * q - p}, variance = 0;
    for (size_t j = 0; j < 9; j++)
        variance += mix[j / 3] * mix[j % 3] * all->products[j];
    return sqrt(fmax(variance, 0));
}

/* The incidence of a cause whose counts are in `own`, with its jackknife error. */
static bool add_incidence(pl_arena *arena, const pl_timeline *line, const pl_curve *any, size_t cause,
                          const pl_curve *own, double *incidence, double *se) {
    influences all = {.state = pl_alloc(arena, line->units, sizeof *all.state)};
    if (!all.state)
        return false;
    const double *weight = line->outcome.weight;
    double total = 0, p = 0, q = 0;
    for (size_t k = 0, arrived = 0; k < line->slots; k++) {
        for (; arrived < line->outcome.n && line->enter[line->arrival[arrived]] == k; arrived++)
            change_state(&all, line->unit[line->arrival[arrived]], weight[line->arrival[arrived]], p, q, 1);
        double before = k > 0 ? any->estimate[k - 1] : 1, scale = per_survivor(any, k);
        double jump = own->events[k] > 0 ? before / own->at_risk[k] : 0;
        total += jump * own->events[k];
        p += jump * hazard_at(own, k) + total * scale * hazard_at(any, k);
        q += scale * hazard_at(any, k);
        for (size_t i = line->first_row[k]; i < line->first_row[k + 1]; i++) {
            double failed = fails_of(line, i, ANY_CAUSE) * scale;
            change_state(&all, line->unit[i], weight[i], fails_of(line, i, cause) * jump + total * failed - p,
                         failed - q, -1);
        }
        incidence[k] = total;
        se[k] = total > 0 ? influence_se(&all, total, p, q) : 0;
    }
    return true;
}

pl_status pl_survival_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, pl_curve *curve) {
    pl_timeline line;
    if (!pl_product_limit(arena, outcome, &line, curve))
        return pl_out_of_memory(context);
    if (!line.sampled)
        return PL_OK;
    double *incidence = PL_NEW(arena, double, line.slots);
    if (!incidence || !add_incidence(arena, &line, curve, ANY_CAUSE, curve, incidence, curve->se))
        return pl_out_of_memory(context);
    return PL_OK;
}

pl_status pl_incidence_curve(pl_context *context, pl_arena *arena, const pl_outcome *outcome, size_t cause,
                             pl_curve *curve) {
    pl_timeline line;
    pl_curve any;
    if (!pl_product_limit(arena, outcome, &line, &any))
        return pl_out_of_memory(context);
    *curve = pl_new_curve(arena, line.slots);
    if (arena->failed)
        return pl_out_of_memory(context);
    count_exits(&line, cause, curve);
    return add_incidence(arena, &line, &any, cause, curve, curve->estimate, curve->se) ? PL_OK
                                                                                       : pl_out_of_memory(context);
}

PL_VECTORIZED void pl_curve_limits(const pl_curve *curve, double z, double *lower, double *upper) {
    const double *estimate = curve->estimate, *se = curve->se;
#pragma omp simd
    for (size_t k = 0; k < curve->count; k++) {
        bool inside = estimate[k] > 0 && estimate[k] < 1 - 1e-14;
        double height = inside ? estimate[k] : 0.5, logarithm = log(height);
        double power = exp(-z * se[k] / (height * logarithm));
        double low = exp(logarithm * power), high = exp(logarithm / power);
        lower[k] = inside ? low : estimate[k];
        upper[k] = inside ? high : estimate[k];
    }
}

/* The jackknife variance of the sum over slots of slope * (events - at risk * hazard). */
static double jackknife_variance(const pl_timeline *line, const pl_curve *curve, const double *slope, double *by_slot,
                                 double *by_row, double *by_unit) {
    for (size_t k = 0; k < line->slots; k++)
        by_slot[k] = slope[k] * hazard_at(curve, k);
    pl_sum_while_at_risk(line, by_slot, by_row);
    for (size_t i = 0; i < line->outcome.n; i++)
        by_unit[line->unit[i]] +=
            line->outcome.weight[i] * (fails_of(line, i, ANY_CAUSE) * slope[line->exit[i]] - by_row[i]);
    double variance = 0;
    for (size_t unit = 0; unit < line->units; unit++)
        variance += by_unit[unit] * by_unit[unit];
    return variance;
}

pl_status pl_restricted_mean(pl_context *context, pl_arena *arena, const pl_outcome *outcome, double horizon,
                             double *mean, double *se) {
    pl_timeline line;
    pl_curve curve;
    if (!pl_product_limit(arena, outcome, &line, &curve))
        return pl_out_of_memory(context);
    double *slope = PL_NEW(arena, double, line.slots), *by_slot = PL_NEW(arena, double, line.slots);
    double *by_row = PL_NEW(arena, double, outcome->n), *by_unit = PL_NEW(arena, double, line.units);
    if (arena->failed)
        return pl_out_of_memory(context);
    double area = 0, until = horizon, variance = 0;
    for (size_t k = curve.count; k-- > 0;) {
        if (curve.time[k] > horizon)
            continue;
        area += curve.estimate[k] * (until - curve.time[k]);
        until = curve.time[k];
        slope[k] = area * per_survivor(&curve, k);
        variance += area * slope[k] * hazard_at(&curve, k);
    }
    *mean = area + until;
    *se = sqrt(line.sampled ? jackknife_variance(&line, &curve, slope, by_slot, by_row, by_unit) : variance);
    return PL_OK;
}
