#include "gmifs/shortlist.h"

#include "base/products.h"
#include "base/simd.h"

#include <string.h>

/* A list takes the columns that score at least this share of the best. The first holds every column. */
static const double SHARE[] = {0, 0.35, 0.62, 0.83, 0.95};
enum { LISTS = sizeof SHARE / sizeof *SHARE, SHORTEST = LISTS - 1 };

/* The anchor moves when this list is drawn again. */
enum { ANCHORING_LIST = 2 };

typedef struct {
    size_t count;
    uint32_t *column; /* ascending */
    double *drawn_at; /* the residuals when it was drawn from the list before */
    double left_out;  /* at those residuals, no column that it left out scored more */
} list;

typedef struct {
    double score;
    size_t anchor; /* the number of the one that it belongs to */
} known_score;

struct pl_shortlist {
    const pl_candidates *candidates;
    const double *training;
    size_t padded;
    list lists[LISTS];
    double *anchor;               /* earlier residuals, from which the shortest list measures the change */
    size_t anchors;               /* how many there have been */
    known_score *known;           /* for each column */
    double *base, *step, *length; /* of the shortest list's columns: exact scores at the anchor, and their rounding */
    double *residual;             /* the current ones, centred */
    double *change;
    double *most; /* upper bounds on the absolute scores last taken */
    float *product;
    int16_t *work;
};

typedef struct {
    long column;  /* as pl_shortlist_best returns it */
    double least; /* its absolute score is at least this */
    bool certain; /* no column outside the shortest list can match it */
} leader;

pl_shortlist *pl_shortlist_new(pl_arena *arena, const pl_candidates *candidates, const double *training) {
    const size_t p = candidates->columns->exact.count, room = p + PL_PRODUCTS_AT_ONCE;
    const size_t padded = pl_padded(candidates->columns->n);
    pl_shortlist *self = PL_NEW(arena, pl_shortlist, 1);
    if (!self)
        return NULL;
    *self = (pl_shortlist){.candidates = candidates,
                           .training = training,
                           .padded = padded,
                           .base = PL_NEW(arena, double, room),
                           .anchor = PL_NEW(arena, double, padded),
                           .known = PL_NEW(arena, known_score, p),
                           .step = PL_NEW(arena, double, room),
                           .length = PL_NEW(arena, double, room),
                           .residual = PL_NEW(arena, double, padded),
                           .change = PL_NEW(arena, double, padded),
                           .most = PL_NEW(arena, double, room),
                           .product = PL_NEW(arena, float, room),
                           .work = PL_NEW(arena, int16_t, padded)};
    for (size_t level = 0; level < LISTS; level++)
        self->lists[level] = (list){0, PL_NEW(arena, uint32_t, room), PL_NEW(arena, double, padded), INFINITY};
    if (arena->failed)
        return NULL;
    for (size_t j = 0; j < p; j++)
        if (candidates->scale[j] > 0)
            self->lists[0].column[self->lists[0].count++] = (uint32_t)j;
    return self;
}

/* Centring changes no score, and lets columns centred over all rows stand for those centred over the training rows. */
PL_INLINE void centre(pl_shortlist *self, const double *residual) {
    const double *training = self->training, radius = self->candidates->radius;
    const double mean = pl_dot(self->padded, residual, training) / (radius * radius + 1);
    double *centred = self->residual;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        centred[i] = residual[i] - mean * training[i];
}

/* Returns the distance from the earlier residuals. */
PL_INLINE double take_change(pl_shortlist *self, const double *then) {
    const double *now = self->residual;
    double *change = self->change;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        change[i] = now[i] - then[i];
    return sqrt(pl_dot(self->padded, change, change));
}

/* No column that this list left out scores more now. */
PL_INLINE double outsiders_bound(pl_shortlist *self, const list *kept) {
    return kept->left_out + self->candidates->radius * take_change(self, kept->drawn_at);
}

/* Exact scores cost four times as much as rough ones, so a column keeps its own until the anchor moves. */
PL_INLINE void prepare_shortest(pl_shortlist *self, bool new_anchor) {
    const list *shortest = &self->lists[SHORTEST];
    if (new_anchor) {
        memcpy(self->anchor, self->residual, self->padded * sizeof(double));
        self->anchors++;
    }
    for (size_t k = 0; k < shortest->count; k++) {
        uint32_t j = shortest->column[k];
        if (self->known[j].anchor != self->anchors)
            self->known[j] = (known_score){pl_exact_score(self->candidates, j, self->anchor), self->anchors};
        self->base[k] = self->known[j].score;
        self->step[k] = self->candidates->rough[j].step;
        self->length[k] = self->candidates->rough[j].length;
    }
}

/* Draws this list and all shorter ones again. */
PL_INLINE void redraw(pl_shortlist *self, size_t first) {
    const list *source = &self->lists[first - 1];
    pl_rough_scale rough =
        pl_rough_scores(self->candidates, self->residual, source->count, source->column, self->work, self->product);
    double best = 0, *most = self->most;
    for (size_t k = 0; k < source->count; k++) {
        pl_rough_column column = self->candidates->rough[source->column[k]];
        double size = fabs(pl_rough_score(rough, column, self->product[k])), slack = pl_rough_slack(rough, column);
        double least = size - slack;
        most[k] = size + slack;
        if (__builtin_expect(least > best, 0))
            best = least;
    }
    for (size_t level = first; level < LISTS; level++) {
        const list *longer = &self->lists[level - 1];
        list *drawn = &self->lists[level];
        const double threshold = SHARE[level] * best;
        size_t count = 0;
        for (size_t k = 0; k < longer->count; k++) {
            double bound = most[k];
            drawn->column[count] = longer->column[k];
            most[count] = bound;
            count += bound >= threshold;
        }
        drawn->count = count;
        drawn->left_out = count < longer->count ? threshold : -INFINITY;
        memcpy(drawn->drawn_at, self->residual, self->padded * sizeof(double));
    }
    prepare_shortest(self, first <= ANCHORING_LIST);
}

static long signed_column(uint32_t column, double score) {
    return score > 0 ? (long)column + 1 : -(long)column - 1;
}

/* Only the change since the anchor is scored roughly, so the errors are tiny and one contender usually remains.
 */
PL_INLINE leader lead_of_shortest(pl_shortlist *self) {
    const list *shortest = &self->lists[SHORTEST];
    const double outside = outsiders_bound(self, shortest);
    take_change(self, self->anchor);
    pl_rough_scale rough =
        pl_rough_scores(self->candidates, self->change, shortest->count, shortest->column, self->work, self->product);
    const double *base = self->base, *step = self->step, *length = self->length;
    const float *product = self->product;
    double reached = 0, *most = self->most;
#pragma omp simd reduction(max : reached)
    for (size_t k = 0; k < shortest->count; k++) {
        pl_rough_column column = {step[k], length[k]};
        double size = fabs(base[k] + pl_rough_score(rough, column, product[k])), slack = pl_rough_slack(rough, column);
        double least = size - slack;
        most[k] = size + slack;
        reached = least > reached ? least : reached;
    }

    size_t contenders = 0, places = 0;
#pragma omp simd reduction(+ : contenders, places)
    for (size_t k = 0; k < shortest->count; k++) {
        contenders += most[k] >= reached;
        places += most[k] >= reached ? k : 0;
    }
    if (contenders == 1 && reached > 0) {
        double score = base[places] + pl_rough_score(rough, (pl_rough_column){step[places], 0}, product[places]);
        return (leader){signed_column(shortest->column[places], score), reached, reached > outside};
    }

    leader best = {0, 0, false};
    for (size_t k = 0; k < shortest->count; k++)
        if (most[k] >= reached) {
            double exact = pl_exact_score(self->candidates, shortest->column[k], self->residual);
            if (fabs(exact) > best.least)
                best = (leader){signed_column(shortest->column[k], exact), fabs(exact), fabs(exact) > outside};
        }
    return best;
}

/* Redraws from the longest list whose outsiders may have come near the lead. The shortest list then answers for the
 * outsiders of all, so that an ordinary step checks one bound. */
PL_INLINE void refresh(pl_shortlist *self, double lead) {
    double outside = -INFINITY;
    size_t level = 1;
    for (; level < SHORTEST; level++) {
        double bound = outsiders_bound(self, &self->lists[level]);
        if (bound >= SHARE[SHORTEST] * lead)
            break;
        outside = fmax(outside, bound);
    }
    redraw(self, level);
    for (; level <= SHORTEST; level++)
        outside = fmax(outside, self->lists[level].left_out);
    self->lists[SHORTEST].left_out = outside;
}

PL_VECTORIZED long pl_shortlist_best(pl_shortlist *self, const double *residual) {
    centre(self, residual);
    leader best = lead_of_shortest(self);
    if (best.certain)
        return best.column;
    refresh(self, best.least);
    return lead_of_shortest(self).column;
}
