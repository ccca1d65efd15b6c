#include "base/sort.h"
#include "plateau/arena.h"
#include "plateau/filter.h"

#include <math.h>

/* A gene's own part must be significant too. Otherwise the neighbours of a strong signal, whose knockoffs nearly all
 * pass the threshold, would each count as a whole false discovery. */
static const double LEAST_Z = 1.959964;

/* The expected count is smooth in the threshold, so it is interpolated between thresholds this far apart. */
static const double STEP = 1.0 / 16;

enum { CENTRES_A_UNIT = 32, CENTRES = 128 * CENTRES_A_UNIT };

/* Beyond this, a normal tail is lost beside any other. */
static const double FARTHEST = 12;

static double upper_tail(double z) {
    return z > FARTHEST ? 0 : erfc(z * M_SQRT1_2) / 2;
}

static double statistic(const pl_scored_tests *scored, size_t t) {
    double w = 0;
    for (const pl_direction *d = scored->direction; d < scored->direction + scored->directions; d++)
        if (d->spread[t] > 0 && fabs(d->z[t]) >= LEAST_Z)
            w = fmax(w, fabs(d->z[t]) + (d->z[t] > 0 ? d->centre[t] : -d->centre[t]));
    return w;
}

/* A test's chance of passing a threshold depends on the size of its centre alone, so tests are counted by that. */
typedef struct {
    double tests[CENTRES + 1]; /* each is shared between the two centres beside its own */
    double step;               /* the number of the grid's threshold at or below the last one asked for */
    double below, above;       /* the expected counts at that and the next */
} knockoff_counts;

static void count_centres(const pl_scored_tests *scored, knockoff_counts *counts) {
    counts->step = -INFINITY;
    for (const pl_direction *d = scored->direction; d < scored->direction + scored->directions; d++)
        for (size_t t = 0; t < scored->tests; t++)
            if (d->spread[t] > 0) {
                double place = fmin(fabs(d->centre[t]) * CENTRES_A_UNIT, CENTRES - 1), share = place - floor(place);
                counts->tests[(size_t)place] += 1 - share;
                counts->tests[(size_t)place + 1] += share;
            }
}

/* How many tests reach the threshold, on average, when each in turn has a knockoff in its place. Several directions are
 * added up, which overcounts. */
static double expected_count(const knockoff_counts *counts, double threshold) {
    double count = 0;
    for (size_t k = 0; k <= CENTRES; k++) {
        double centre = (double)k / CENTRES_A_UNIT;
        if (counts->tests[k] > 0)
            count += counts->tests[k] *
                     (upper_tail(fmax(threshold - centre, LEAST_Z)) + upper_tail(fmax(threshold + centre, LEAST_Z)));
    }
    return count;
}

static double interpolated_count(knockoff_counts *counts, double threshold) {
    double step = floor(threshold / STEP);
    if (step != counts->step) {
        counts->above = step + 1 == counts->step ? counts->below : expected_count(counts, (step + 1) * STEP);
        counts->below = expected_count(counts, step * STEP);
        counts->step = step;
    }
    return counts->below + (counts->above - counts->below) * (threshold / STEP - step);
}

pl_status pl_averaged_filter(pl_context *context, const pl_scored_tests *scored, double *w, double *fdr) {
    pl_arena arena = {0};
    pl_keyed *ranked = PL_NEW(&arena, pl_keyed, scored->tests);
    /* For each group: what stands on the list for it, which is nothing, itself, or some members. */
    enum { NOTHING, ITSELF, MEMBERS };
    char *listed = PL_NEW(&arena, char, scored->tests);
    knockoff_counts *counts = PL_NEW(&arena, knockoff_counts, 1);
    if (arena.failed) {
        pl_arena_free(&arena);
        return pl_out_of_memory(context);
    }
    size_t count = 0, length = 0;
    for (size_t t = 0; t < scored->tests; t++) {
        w[t] = statistic(scored, t);
        fdr[t] = 1;
        if (w[t] > 0)
            ranked[count++] = (pl_keyed){-w[t], t};
    }
    pl_sort_keyed(count, ranked);
    count_centres(scored, counts);
    for (size_t rank = 0; rank < count; rank++) {
        size_t t = ranked[rank].index, group = t < scored->genes ? scored->group[t] : t;
        bool adds = t == group ? listed[group] == NOTHING : listed[group] != ITSELF;
        listed[group] = t == group && listed[group] == NOTHING ? ITSELF : MEMBERS;
        length += adds;
        fdr[t] = interpolated_count(counts, w[t]) / (double)length;
    }
    for (double smallest = 1; count-- > 0;)
        fdr[ranked[count].index] = smallest = fmin(smallest, fdr[ranked[count].index]);
    pl_arena_free(&arena);
    return PL_OK;
}
