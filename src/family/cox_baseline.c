/* theta[k] is the log cumulative hazard at the k-th distinct event time. The log of the jump there is
 * theta[k] + log(1 - exp(theta[k - 1] - theta[k])), so only neighbours meet in the Hessian. Ties are Breslow's. */
#include "base/simd.h"
#include "family/baseline.h"

#include <string.h>

/* As a row's fixed part of u, this makes its survival 0; its negative makes it 1. */
#define BEYOND 1e6

typedef struct {
    pl_baseline baseline;
    size_t n;
    size_t first, end;  /* the rows that lie on a step */
    unsigned *step;     /* of each of them */
    unsigned *leader;   /* the first row of each step */
    unsigned *follower; /* the others, which are few */
    size_t followers;
    double *events;  /* at each step */
    double *scratch; /* a number for each row, and one more */
} cox;

static void expand(const pl_baseline *self, const double *theta, double *rows) {
    const cox *c = (const cox *)self;
    memset(rows, 0, c->first * sizeof *rows);
    for (size_t i = c->first; i < c->end; i++)
        rows[i] = theta[c->step[i]];
    memset(rows + c->end, 0, (c->n - c->end) * sizeof *rows);
}

static void collect(const pl_baseline *self, const double *rows, double *sums) {
    const cox *c = (const cox *)self;
    for (size_t k = 0; k < self->size; k++)
        sums[k] = rows[c->leader[k]];
    for (size_t j = 0; j < c->followers; j++)
        sums[c->step[c->follower[j]]] += rows[c->follower[j]];
}

PL_VECTORIZED static double own_terms(const pl_baseline *self, const double *theta) {
    const double *events = ((const cox *)self)->events;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 1; k < self->size; k++)
        sum += events[k] * log(1 - exp(theta[k - 1] - theta[k]));
    return isnan(sum) ? -INFINITY : sum;
}

/* For each step, the cumulative hazard before it over its jump; and a zero after the last. */
PL_VECTORIZED static const double *jump_odds(const cox *c, const double *theta) {
    double *odds = c->scratch;
    odds[0] = odds[c->baseline.size] = 0;
#pragma omp simd
    for (size_t k = 1; k < c->baseline.size; k++)
        odds[k] = 1 / (exp(theta[k] - theta[k - 1]) - 1);
    return odds;
}

PL_VECTORIZED static void add_own_score(const pl_baseline *self, const double *theta, double *score) {
    const cox *c = (const cox *)self;
    const double *odds = jump_odds(c, theta);
#pragma omp simd
    for (size_t k = 0; k < self->size; k++)
        score[k] += c->events[k] * odds[k] - c->events[k + 1] * odds[k + 1];
}

PL_VECTORIZED static void inform(const pl_baseline *self, const double *theta, const double *weight,
                                 pl_tridiagonal information) {
    const cox *c = (const cox *)self;
    const double *odds = jump_odds(c, theta);
    collect(self, weight, information.diagonal);
#pragma omp simd
    for (size_t k = 0; k < self->size; k++) {
        double below = c->events[k] * odds[k] * (1 + odds[k]),
               above = c->events[k + 1] * odds[k + 1] * (1 + odds[k + 1]);
        information.diagonal[k] += below + above;
        information.beside[k] = -above;
    }
}

/* Breslow's estimate. */
PL_VECTORIZED static void update(const pl_baseline *self, const double *susceptible, const double *risk,
                                 double *theta) {
    const cox *c = (const cox *)self;
    double *exposure = c->scratch, at_risk = 0, hazard = 0;
#pragma omp simd
    for (size_t i = 0; i < c->n; i++)
        exposure[i] = susceptible[i] * exp(risk[i]);
    collect(self, exposure, theta);
    for (size_t k = self->size; k-- > 0;)
        theta[k] = at_risk += theta[k];
    for (size_t k = 0; k < self->size; k++)
        theta[k] = hazard += c->events[k] / theta[k];
#pragma omp simd
    for (size_t k = 0; k < self->size; k++)
        theta[k] = log(theta[k]);
}

static void report(const pl_baseline *self, const double *theta, double *numbers) {
    for (size_t k = 0; k < self->size; k++)
        numbers[k] = exp(theta[k]);
}

/* Lists the distinct event times, and returns their number. */
static size_t list_steps(pl_outcomes rows, double *event_time, double *events) {
    size_t count = 0;
    for (size_t i = 0; i < rows.n; i++) {
        if (rows.event[i] == 0)
            continue;
        if (count == 0 || rows.time[i] > event_time[count - 1])
            event_time[count++] = rows.time[i];
        events[count - 1]++;
    }
    return count;
}

pl_baseline *pl_cox_baseline(pl_arena *arena, pl_outcomes rows, bool zero_tail) {
    size_t n = rows.n;
    cox *c = PL_NEW(arena, cox, 1);
    double *event_time = PL_NEW(arena, double, n), *events = PL_NEW(arena, double, n + 1);
    double *fixed = PL_NEW(arena, double, n), *start = PL_NEW(arena, double, n),
           *scratch = PL_NEW(arena, double, n + 1);
    unsigned *step = PL_NEW(arena, unsigned, n), *leader = PL_NEW(arena, unsigned, n);
    unsigned *follower = PL_NEW(arena, unsigned, n);
    if (arena->failed)
        return NULL;
    size_t steps = list_steps(rows, event_time, events);
    *c = (cox){
        .n = n, .end = n, .step = step, .leader = leader, .follower = follower, .events = events, .scratch = scratch};
    c->baseline = (pl_baseline){.size = steps,
                                .start = start,
                                .fixed = fixed,
                                .expand = expand,
                                .collect = collect,
                                .own_terms = own_terms,
                                .add_own_score = add_own_score,
                                .inform = inform,
                                .update = update,
                                .report = report,
                                .reported = steps,
                                .event_time = event_time};
    while (rows.time[c->first] < event_time[0])
        fixed[c->first++] = -BEYOND;
    while (zero_tail && rows.time[c->end - 1] > event_time[steps - 1])
        fixed[--c->end] = BEYOND;
    for (size_t i = c->first, begun = 0; i < c->end; i++) {
        if (begun < steps && rows.time[i] >= event_time[begun])
            leader[begun++] = i;
        else
            follower[c->followers++] = i;
        step[i] = begun - 1;
    }
    return &c->baseline;
}
