#include "plateau/aggregate.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

typedef struct {
    double count, sum, squares;
} tally;

static void add_up(size_t n, const double *x, pl_membership groups, pl_statistic statistic, tally *of, double *out) {
    for (size_t i = 0; i < n; i++) {
        tally *own = &of[isnan(x[i]) ? 0 : groups.of[i]];
        own->count++;
        own->sum += x[i];
    }
    for (size_t g = 1; g <= groups.count; g++)
        out[g - 1] = statistic == PL_COUNT ? of[g].count : statistic == PL_SUM ? of[g].sum : of[g].sum / of[g].count;
    if (statistic != PL_SD)
        return;
    for (size_t i = 0; i < n; i++)
        if (groups.of[i] && !isnan(x[i])) {
            double deviation = x[i] - out[groups.of[i] - 1];
            of[groups.of[i]].squares += deviation * deviation;
        }
    for (size_t g = 1; g <= groups.count; g++)
        out[g - 1] = of[g].count > 1 ? pl_moments_from(out[g - 1], of[g].squares, of[g].count).sd : NAN;
}

static void pick(size_t n, const double *x, pl_membership groups, pl_statistic statistic, double *out) {
    for (size_t g = 0; g < groups.count; g++)
        out[g] = NAN;
    for (size_t k = 0; k < n; k++) {
        size_t i = statistic == PL_FIRST ? n - 1 - k : k;
        if (!groups.of[i] || isnan(x[i]))
            continue;
        double *held = &out[groups.of[i] - 1];
        /* Written so that a missing `held` loses. */
        if (statistic == PL_MIN)
            *held = *held < x[i] ? *held : x[i];
        else if (statistic == PL_MAX)
            *held = *held > x[i] ? *held : x[i];
        else
            *held = x[i];
    }
}

pl_status pl_aggregate(pl_context *context, size_t n, const double *x, pl_membership groups, pl_statistic statistic,
                       double *out) {
    if (statistic >= PL_MIN) {
        pick(n, x, groups, statistic, out);
        return PL_OK;
    }
    pl_arena scratch = {0};
    tally *tallies = PL_NEW(&scratch, tally, groups.count + 1);
    if (!tallies)
        return pl_out_of_memory(context);
    add_up(n, x, groups, statistic, tallies, out);
    pl_arena_free(&scratch);
    return PL_OK;
}

/* Selection leaves the smaller values in front. So *settled of them need not be searched again for a larger share. */
static double percentile(size_t m, double *values, double share, size_t *settled) {
    double place = fmin(fmax(share, 0), 1) * (double)m, whole = round(place);
    bool at_step = fabs(place - whole) <= 1e-12 * place;
    size_t rank = (size_t)fmin(at_step ? whole : floor(place), (double)m - 1);
    size_t skipped = *settled <= rank ? *settled : 0;
    double above = gsl_stats_select(values + skipped, 1, m - skipped, rank - skipped);
    *settled = rank;
    if (!at_step || rank == 0 || whole == (double)m)
        return above;
    return (gsl_stats_max(values, 1, rank) + above) / 2;
}

/* Lays out the values group by group. Group g then ends at end[g], where the next begins. */
static void bucket(size_t n, const double *x, pl_membership groups, uint32_t *end, double *values) {
    for (size_t i = 0; i < n; i++)
        end[(isnan(x[i]) ? 0 : groups.of[i]) + 1]++;
    for (size_t g = 1; g <= groups.count; g++)
        end[g] += end[g - 1];
    for (size_t i = 0; i < n; i++)
        values[end[isnan(x[i]) ? 0 : groups.of[i]]++] = x[i];
}

pl_status pl_percentiles(pl_context *context, size_t n, const double *x, pl_membership groups, size_t count,
                         const double *shares, double *const *out) {
    pl_arena scratch = {0};
    uint32_t *end = PL_NEW(&scratch, uint32_t, groups.count + 2);
    double *values = PL_NEW(&scratch, double, n);
    pl_status status = end && values ? PL_OK : pl_out_of_memory(context);
    if (status == PL_OK)
        bucket(n, x, groups, end, values);
    for (size_t g = 1; g <= groups.count && status == PL_OK; g++) {
        size_t m = end[g] - end[g - 1], settled = 0;
        for (size_t k = 0; k < count; k++)
            out[k][g - 1] = m > 0 ? percentile(m, values + end[g - 1], shares[k], &settled) : NAN;
    }
    pl_arena_free(&scratch);
    return status;
}

pl_status pl_running_sum(pl_context *context, size_t n, const double *x, pl_membership groups, double *out) {
    pl_arena scratch = {0};
    double *sum = PL_NEW(&scratch, double, groups.count + 1);
    if (!sum)
        return pl_out_of_memory(context);
    sum[0] = NAN;
    for (size_t i = 0; i < n; i++)
        out[i] = sum[groups.of[i]] += isnan(x[i]) ? 0 : x[i];
    pl_arena_free(&scratch);
    return PL_OK;
}
