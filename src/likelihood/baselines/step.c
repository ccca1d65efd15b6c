/* Cox's baseline. theta[k] is the log cumulative hazard at the k-th distinct event time. The log of the jump there is
 * theta[k] + log(1 - exp(theta[k - 1] - theta[k])), so only neighbours meet in the Hessian. Ties are Breslow's.
 * With cure, none of the susceptible outlive the last event. */
#include "base/padded.h"
#include "likelihood/baseline.h"

#include <gsl/gsl_sort.h>

typedef struct {
    pl_band band;
    size_t n;
    const double *weight;
    double *fixed;      /* zero for the rows that lie on a step */
    unsigned *step;     /* of each of them */
    unsigned *leader;   /* the first row of each step */
    unsigned *follower; /* the others, which are few */
    size_t followers;
    double *events;  /* at each step, and a zero after the last */
    double *scratch; /* a number for each row, and one more */
} steps;

static void expand(const pl_band *self, const double *theta, const double *risk, double *u) {
    const steps *s = (const steps *)self;
    for (size_t i = 0; i < s->n; i++)
        u[i] = theta[s->step[i]];
    for (size_t i = 0; risk && i < s->n; i++)
        u[i] += s->fixed[i] + risk[i];
}

static void collect(const pl_band *self, const double *rows, double *sums) {
    const steps *s = (const steps *)self;
    for (size_t k = 0; k < self->size; k++)
        sums[k] = rows[s->leader[k]];
    for (size_t j = 0; j < s->followers; j++)
        sums[s->step[s->follower[j]]] += rows[s->follower[j]];
}

PL_VECTORIZED static double add_own_terms(const pl_band *self, const double *theta, double *value) {
    (void)value;
    const double *events = ((const steps *)self)->events;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 1; k < self->size; k++)
        sum += events[k] * log(1 - exp(theta[k - 1] - theta[k]));
    return isnan(sum) ? -INFINITY : sum;
}

/* For each step, the cumulative hazard before it over its jump; and a zero after the last. */
PL_VECTORIZED static const double *jump_odds(const steps *s, const double *theta) {
    double *odds = s->scratch;
    odds[0] = odds[s->band.size] = 0;
#pragma omp simd
    for (size_t k = 1; k < s->band.size; k++)
        odds[k] = 1 / (exp(theta[k] - theta[k - 1]) - 1);
    return odds;
}

PL_VECTORIZED static void add_own_score(const pl_band *self, const double *theta, double *score) {
    const steps *s = (const steps *)self;
    const double *odds = jump_odds(s, theta);
#pragma omp simd
    for (size_t k = 0; k < self->size; k++)
        score[k] += s->events[k] * odds[k] - s->events[k + 1] * odds[k + 1];
}

PL_VECTORIZED static void inform(const pl_band *self, const double *theta, const double *curvature,
                                 pl_tridiagonal information) {
    const steps *s = (const steps *)self;
    const double *odds = jump_odds(s, theta);
    collect(self, curvature, information.diagonal);
#pragma omp simd
    for (size_t k = 0; k < self->size; k++) {
        double below = s->events[k] * odds[k] * (1 + odds[k]);
        double above = s->events[k + 1] * odds[k + 1] * (1 + odds[k + 1]);
        information.diagonal[k] += below + above;
        information.beside[k] = -above;
    }
}

/* Breslow's estimate. */
PL_VECTORIZED static void guess(const pl_band *self, const double *susceptible, const double *risk, double *theta) {
    const steps *s = (const steps *)self;
    double *exposure = s->scratch, at_risk = 0, hazard = 0;
#pragma omp simd
    for (size_t i = 0; i < s->n; i++)
        exposure[i] = s->weight[i] * susceptible[i] * exp(risk[i]);
    collect(self, exposure, theta);
    for (size_t k = self->size; k-- > 0;)
        theta[k] = at_risk += theta[k];
    for (size_t k = 0; k < self->size; k++)
        theta[k] = hazard += s->events[k] / theta[k];
#pragma omp simd
    for (size_t k = 0; k < self->size; k++)
        theta[k] = log(theta[k]);
}

/* Lists the distinct times of the events that have weight. */
static void list_jumps(steps *s, const pl_outcome *outcome, const size_t *by_time, double *jump) {
    for (const size_t *row = by_time; row < by_time + s->n; row++) {
        if (outcome->event[*row] * s->weight[*row] == 0)
            continue;
        if (s->band.size == 0 || outcome->time[*row] > jump[s->band.size - 1])
            jump[s->band.size++] = outcome->time[*row];
        s->events[s->band.size - 1] += s->weight[*row];
    }
}

static pl_band *band(pl_arena *arena, const pl_clock *clock, const pl_outcome *outcome, const double *weight) {
    size_t n = outcome->n, *by_time = PL_NEW(arena, size_t, n);
    double *jump = PL_NEW(arena, double, n);
    steps made = {.band = {0, jump, expand, collect, add_own_terms, add_own_score, inform, guess},
                  .n = n,
                  .weight = weight,
                  .fixed = PL_NEW(arena, double, n),
                  .step = PL_NEW(arena, unsigned, n),
                  .leader = PL_NEW(arena, unsigned, n),
                  .follower = PL_NEW(arena, unsigned, n),
                  .events = PL_NEW(arena, double, n + 1),
                  .scratch = PL_NEW(arena, double, n + 1)};
    steps *s = PL_NEW(arena, steps, 1);
    if (arena->failed)
        return NULL;
    *s = made;
    gsl_sort_index(by_time, outcome->time, 1, n);
    list_jumps(s, outcome, by_time, jump);
    for (size_t k = 0, begun = 0; k < n; k++) {
        unsigned i = (unsigned)by_time[k];
        if (outcome->time[i] < jump[0])
            s->fixed[i] = -PL_BEYOND;
        else if (outcome->time[i] > jump[s->band.size - 1] && pl_model_has_cure(&clock->model))
            s->fixed[i] = PL_BEYOND;
        else if (begun < s->band.size && outcome->time[i] >= jump[begun])
            s->leader[begun++] = i;
        else
            s->follower[s->followers++] = i;
        s->step[i] = begun > 0 ? (unsigned)begun - 1 : 0;
    }
    return &s->band;
}

const pl_baseline pl_baseline_step = {.band = band};
