#include "gmifs/shortlist.h"

#include "base/simd.h"

#include <string.h>

/* A list takes the columns that score at least this share of the best. The first holds every column. */
static const double SHARE[] = {0, 0.5, 0.75, 0.88, 0.95};
enum { LISTS = sizeof SHARE / sizeof *SHARE, SHORTEST = LISTS - 1 };

typedef struct {
    size_t count;
    uint32_t *column; /* ascending */
    double *drawn_at; /* the residuals when it was drawn from the list before */
    double left_out;  /* at those residuals, no column that it left out scored more */
} list;

struct pl_shortlist {
    const pl_candidates *candidates;
    const double *training;
    size_t padded;
    list lists[LISTS];
    double *base;     /* exact scores of the shortest list when it was drawn */
    double *residual; /* the current ones, centred */
    double *change, *score, *most;
    int16_t *work;
};

typedef struct {
    long column;  /* as pl_shortlist_best returns it */
    double least; /* its absolute score is at least this */
} leader;

pl_shortlist *pl_shortlist_new(pl_arena *arena, const pl_candidates *candidates, const double *training) {
    size_t p = candidates->columns->exact.count, padded = pl_padded(candidates->columns->n);
    pl_shortlist *self = PL_NEW(arena, pl_shortlist, 1);
    if (!self)
        return NULL;
    *self = (pl_shortlist){.candidates = candidates,
                           .training = training,
                           .padded = padded,
                           .base = PL_NEW(arena, double, p),
                           .residual = PL_NEW(arena, double, padded),
                           .change = PL_NEW(arena, double, padded),
                           .score = PL_NEW(arena, double, p),
                           .most = PL_NEW(arena, double, p),
                           .work = PL_NEW(arena, int16_t, padded)};
    for (size_t level = 0; level < LISTS; level++)
        self->lists[level] = (list){0, PL_NEW(arena, uint32_t, p), PL_NEW(arena, double, padded), INFINITY};
    if (arena->failed)
        return NULL;
    for (size_t j = 0; j < p; j++)
        if (candidates->scale[j] > 0)
            self->lists[0].column[self->lists[0].count++] = (uint32_t)j;
    return self;
}

/* Centring changes no score, and lets columns centred over all rows stand for those centred over the training rows. */
PL_INLINE void centre(pl_shortlist *self, const double *residual) {
    double sum = 0, radius = self->candidates->radius, *centred = self->residual;
    const double *training = self->training;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < self->padded; i++)
        sum += residual[i];
    double mean = sum / (radius * radius + 1);
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        centred[i] = residual[i] - mean * training[i];
}

PL_INLINE bool outsider_could_win(const pl_shortlist *self, const list *kept, double best) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < self->padded; i++)
        squares += (self->residual[i] - kept->drawn_at[i]) * (self->residual[i] - kept->drawn_at[i]);
    return kept->left_out + self->candidates->radius * sqrt(squares) >= best;
}

/* Turns rough scores into upper bounds in `most`, and returns a score that the best of them must reach. */
PL_INLINE double bound_scores(pl_shortlist *self, const list *scored, double slack) {
    const double *stretch = self->candidates->stretch, *score = self->score;
    double reached = 0, *most = self->most;
#pragma omp simd reduction(max : reached)
    for (size_t k = 0; k < scored->count; k++) {
        double error = slack * stretch[scored->column[k]], least = fabs(score[k]) - error;
        most[k] = fabs(score[k]) + error;
        reached = least > reached ? least : reached;
    }
    return reached;
}

/* Draws this list and all shorter ones again. */
PL_INLINE void redraw(pl_shortlist *self, size_t first) {
    const list *source = &self->lists[first - 1];
    double slack =
        pl_rough_scores(self->candidates, self->residual, source->count, source->column, self->work, self->score);
    double best = bound_scores(self, source, slack), *most = self->most;
    for (size_t level = first; level < LISTS; level++) {
        const list *longer = &self->lists[level - 1];
        list *drawn = &self->lists[level];
        size_t count = 0;
        drawn->left_out = SHARE[level] * best;
        for (size_t k = 0; k < longer->count; k++) {
            double bound = most[k];
            drawn->column[count] = longer->column[k];
            most[count] = bound;
            count += bound >= drawn->left_out;
        }
        drawn->count = count;
        drawn->left_out = count < longer->count ? drawn->left_out : -INFINITY;
        memcpy(drawn->drawn_at, self->residual, self->padded * sizeof(double));
    }
    const list *shortest = &self->lists[SHORTEST];
    for (size_t k = 0; k < shortest->count; k++)
        self->base[k] = pl_exact_score(self->candidates, shortest->column[k], self->residual);
}

static long signed_column(uint32_t column, double score) {
    return score > 0 ? (long)column + 1 : -(long)column - 1;
}

/* Only the change since the list was drawn is scored roughly, so the errors are tiny and one contender usually remains.
 */
PL_INLINE leader lead_of_shortest(pl_shortlist *self) {
    const list *shortest = &self->lists[SHORTEST];
    double *change = self->change, *score = self->score;
#pragma omp simd
    for (size_t i = 0; i < self->padded; i++)
        change[i] = self->residual[i] - shortest->drawn_at[i];
    double slack = pl_rough_scores(self->candidates, change, shortest->count, shortest->column, self->work, score);
#pragma omp simd
    for (size_t k = 0; k < shortest->count; k++)
        score[k] += self->base[k];
    double reached = bound_scores(self, shortest, slack);

    size_t contenders = 0, places = 0;
#pragma omp simd reduction(+ : contenders, places)
    for (size_t k = 0; k < shortest->count; k++) {
        contenders += self->most[k] >= reached;
        places += self->most[k] >= reached ? k : 0;
    }
    if (contenders == 1 && reached > 0)
        return (leader){signed_column(shortest->column[places], score[places]), reached};

    leader best = {0, 0};
    for (size_t k = 0; k < shortest->count; k++)
        if (self->most[k] >= reached) {
            double exact = pl_exact_score(self->candidates, shortest->column[k], self->residual);
            if (fabs(exact) > best.least)
                best = (leader){signed_column(shortest->column[k], exact), fabs(exact)};
        }
    return best;
}

PL_VECTORIZED long pl_shortlist_best(pl_shortlist *self, const double *residual) {
    centre(self, residual);
    leader best = lead_of_shortest(self);
    for (size_t level = 1; level < LISTS; level++)
        if (outsider_could_win(self, &self->lists[level], best.least)) {
            redraw(self, level);
            return lead_of_shortest(self).column;
        }
    return best.column;
}
