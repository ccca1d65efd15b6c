/* An awkward cohort for the tests of the path solvers. */
#ifndef PLATEAU_COHORT_H
#define PLATEAU_COHORT_H

#include "check.h"
#include "plateau/problem.h"
#include "plateau/random.h"

enum { COHORT_MOST_ROWS = 90, COHORT_MOST_CANDIDATES = 300 };

static double time_of[COHORT_MOST_ROWS], event[COHORT_MOST_ROWS], held_out[COHORT_MOST_ROWS];
static double values[COHORT_MOST_CANDIDATES + 1][COHORT_MOST_ROWS];
static const double *columns[COHORT_MOST_CANDIDATES + 1];

/* Fills those arrays with p correlated candidates on unlike scales, among them a constant one and a twin, and then one
 * forced-in column. Every fifth row is marked in held_out, which the problem does not use. */
static inline pl_problem draw_cohort(size_t n, size_t p, uint64_t seed) {
    CHECK(n <= COHORT_MOST_ROWS && p <= COHORT_MOST_CANDIDATES && p >= 10);
    pl_rng rng;
    pl_rng_open(&rng, seed, 0);
    for (size_t i = 0; i < n; i++) {
        double shared = pl_normal(&rng), z[COHORT_MOST_CANDIDATES + 1] = {0};
        for (size_t j = 0; j <= p; j++) {
            z[j] = 0.5 * shared + pl_normal(&rng);
            values[j][i] = j == 5 ? 0.1 : 100 + z[j] * (double)(1 + j % 7);
            columns[j] = values[j];
        }
        values[9][i] = values[1][i];
        bool susceptible = pl_uniform(&rng) < 1 / (1 + exp(-0.7 - z[1]));
        double failure = susceptible ? -log(pl_uniform(&rng)) / exp(z[2]) : INFINITY, censoring = 9 * pl_uniform(&rng);
        time_of[i] = fmin(failure, censoring);
        event[i] = failure < censoring;
        held_out[i] = i % 5 == 0;
    }
    pl_part part = {{1, columns + p}, {p, columns}};
    return (pl_problem){{.n = n, .time = time_of, .event = event}, .part = {part, part}};
}

#endif
