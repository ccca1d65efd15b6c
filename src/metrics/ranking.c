#include "plateau/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double value;
    size_t subject;
} ranked;

/* Subject i precedes j exactly when i has an event and earlier[i] < earlier[j]. */
struct pl_ranking {
    size_t n;
    bool *event;
    size_t *earlier; /* how many events precede each subject */
    double *label;   /* 1, 0, or NaN where the prediction stands in */
    ranked *order;   /* by the last values seen, highest first */
    double *wins;    /* how many of the events that precede each subject have a higher risk; a tie counts half */
    size_t *tree;    /* a Fenwick tree that counts events by their `earlier` */
    bool strict;     /* order and wins come from risks without ties */
};

static int highest_first(const void *a, const void *b) {
    double x = ((const ranked *)a)->value, y = ((const ranked *)b)->value;
    return (x < y) - (x > y);
}

static void sort_by(pl_ranking *self, const double *values) {
    for (size_t i = 0; i < self->n; i++)
        self->order[i] = (ranked){values[i], i};
    qsort(self->order, self->n, sizeof *self->order, highest_first);
    self->strict = false;
}

/* One past the last of the values that equal the one at start. */
static size_t end_of_tie(const pl_ranking *self, size_t start) {
    size_t end = start + 1;
    while (end < self->n && self->order[end].value == self->order[start].value)
        end++;
    return end;
}

pl_ranking *pl_ranking_new(pl_arena *arena, size_t n, const double *time, const double *event, double cutoff) {
    pl_ranking *self = PL_NEW(arena, pl_ranking, 1);
    if (!self)
        return NULL;
    *self = (pl_ranking){.n = n,
                         .event = PL_NEW(arena, bool, n),
                         .earlier = PL_NEW(arena, size_t, n),
                         .label = PL_NEW(arena, double, n),
                         .order = PL_NEW(arena, ranked, n),
                         .wins = PL_NEW(arena, double, n),
                         .tree = PL_NEW(arena, size_t, n + 1)};
    if (arena->failed)
        return NULL;

    size_t events = 0;
    for (size_t i = 0; i < n; i++) {
        self->event[i] = event[i] != 0;
        self->label[i] = self->event[i] ? 1 : time[i] > cutoff ? 0 : NAN;
        events += self->event[i];
    }
    sort_by(self, time);
    for (size_t start = 0, end; start < n; start = end) {
        size_t up_to_this_time = events;
        end = end_of_tie(self, start);
        for (size_t k = start; k < end; k++)
            events -= self->event[self->order[k].subject];
        for (size_t k = start; k < end; k++)
            self->earlier[self->order[k].subject] = self->event[self->order[k].subject] ? events : up_to_this_time;
    }
    return self;
}

static void enter_event(pl_ranking *self, size_t subject) {
    for (size_t node = self->earlier[subject] + 1; node <= self->n; node += node & -node)
        self->tree[node]++;
}

static double entered_before(const pl_ranking *self, size_t subject) {
    size_t count = 0;
    for (size_t node = self->earlier[subject]; node > 0; node -= node & -node)
        count += self->tree[node];
    return (double)count;
}

static void count_wins(pl_ranking *self, const double *risk) {
    sort_by(self, risk);
    memset(self->tree, 0, (self->n + 1) * sizeof *self->tree);
    self->strict = true;
    for (size_t start = 0, end; start < self->n; start = end) {
        end = end_of_tie(self, start);
        self->strict &= end == start + 1;
        for (size_t k = start; k < end; k++)
            self->wins[self->order[k].subject] = entered_before(self, self->order[k].subject) / 2;
        for (size_t k = start; k < end; k++)
            if (self->event[self->order[k].subject])
                enter_event(self, self->order[k].subject);
        for (size_t k = start; k < end; k++)
            self->wins[self->order[k].subject] += entered_before(self, self->order[k].subject) / 2;
    }
}

static bool precedes(const pl_ranking *self, size_t i, size_t j) {
    return self->event[i] & (self->earlier[i] < self->earlier[j]);
}

/* Insertion sort from the last order; each swap changes one pair. Gives up at a tie, or when a fresh count is quicker.
 */
static bool update_wins(pl_ranking *self, const double *risk) {
    size_t swaps_left = 16 * self->n;
    for (size_t k = 0; k < self->n; k++) {
        size_t rising = self->order[k].subject, place = k;
        for (; place > 0 && self->order[place - 1].value <= risk[rising]; place--) {
            ranked passed = self->order[place - 1];
            if (passed.value == risk[rising] || swaps_left-- == 0)
                return false;
            self->wins[passed.subject] += precedes(self, rising, passed.subject);
            self->wins[rising] -= precedes(self, passed.subject, rising);
            self->order[place] = passed;
        }
        self->order[place] = (ranked){risk[rising], rising};
    }
    return true;
}

static double cure_label(const pl_ranking *self, size_t subject, const double *susceptible) {
    return isnan(self->label[subject]) ? susceptible[subject] : self->label[subject];
}

double pl_concordance(pl_ranking *ranking, const double *risk, const double *susceptible) {
    if (!ranking->strict || !update_wins(ranking, risk))
        count_wins(ranking, risk);
    double wins = 0, pairs = 0;
    for (size_t j = 0; j < ranking->n; j++) {
        double weight = susceptible ? cure_label(ranking, j, susceptible) : 1;
        wins += weight * ranking->wins[j];
        pairs += weight * (double)ranking->earlier[j];
    }
    return wins / pairs;
}

double pl_imputed_auc(pl_ranking *ranking, const double *susceptible) {
    sort_by(ranking, susceptible);
    double cases = 0, controls = 0, wins = 0;
    for (size_t start = 0, end; start < ranking->n; start = end) {
        end = end_of_tie(ranking, start);
        double tied_cases = 0;
        for (size_t k = start; k < end; k++)
            tied_cases += cure_label(ranking, ranking->order[k].subject, susceptible);
        double tied_controls = (double)(end - start) - tied_cases;
        wins += tied_controls * (cases + tied_cases / 2);
        cases += tied_cases;
        controls += tied_controls;
    }
    return wins / (cases * controls);
}
