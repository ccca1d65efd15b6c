#include "base/sort.h"
#include "plateau/arena.h"
#include "plateau/filter.h"

#include <math.h>

/* A gene's own part must be significant too. Otherwise the neighbours of a strong signal, whose knockoffs nearly all
 * pass the threshold, would each count as a whole false discovery. */
static const double LEAST_Z = 1.959964;

/* The expected count is smooth in the threshold, so it is interpolated between thresholds this far apart. */
static const double STEP = 1.0 / 16;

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

/* How many tests reach the threshold, on average, when each in turn has a knockoff in its place. Several directions are
 * added up, which overcounts. */
static double expected_count(const pl_scored_tests *scored, double threshold) {
    double count = 0;
    for (const pl_direction *d = scored->direction; d < scored->direction + scored->directions; d++)
        for (size_t t = 0; t < scored->tests; t++)
            if (d->spread[t] > 0)
                count += upper_tail(fmax(threshold - d->centre[t], LEAST_Z)) +
                         upper_tail(fmax(threshold + d->centre[t], LEAST_Z));
    return count;
}

typedef struct {
    double step;         /* the number of the grid's threshold at or below the last one asked for */
    double below, above; /* the expected counts at that and the next */
} count_grid;

static double interpolated_count(const pl_scored_tests *scored, count_grid *grid, double threshold) {
    double step = floor(threshold / STEP);
    if (step != grid->step) {
        grid->above = step + 1 == grid->step ? grid->below : expected_count(scored, (step + 1) * STEP);
        grid->below = expected_count(scored, step * STEP);
        grid->step = step;
    }
    return grid->below + (grid->above - grid->below) * (threshold / STEP - step);
}

pl_status pl_averaged_filter(pl_context *context, const pl_scored_tests *scored, double *w, double *fdr) {
    pl_arena arena = {0};
    pl_keyed *ranked = PL_NEW(&arena, pl_keyed, scored->tests);
    /* For each group: what stands on the list for it, which is nothing, itself, or some members. */
    enum { NOTHING, ITSELF, MEMBERS };
    char *listed = PL_NEW(&arena, char, scored->tests);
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
    count_grid grid = {.step = -INFINITY};
    double misplaced = 0;
    for (size_t rank = 0; rank < count; rank++) {
        size_t t = ranked[rank].index, group = t < scored->genes ? scored->group[t] : t;
        bool adds = t == group ? listed[group] == NOTHING : listed[group] != ITSELF;
        listed[group] = t == group && listed[group] == NOTHING ? ITSELF : MEMBERS;
        length += adds;
        misplaced += adds && scored->misplaced ? fmin(fmax(scored->misplaced[t], 0), 1) : 0;
        fdr[t] = (interpolated_count(scored, &grid, w[t]) + misplaced) / (double)length;
    }
    for (double smallest = 1; count-- > 0;)
        fdr[ranked[count].index] = smallest = fmin(smallest, fdr[ranked[count].index]);
    pl_arena_free(&arena);
    return PL_OK;
}
