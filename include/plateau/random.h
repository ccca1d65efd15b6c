/* Reproducible random streams. Each task opens its own, so results do not depend on the thread count. */
#ifndef PLATEAU_RANDOM_H
#define PLATEAU_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stddef.h>
#include <stdint.h>

/* xoshiro256++ as a GSL generator, because GSL's own take 32-bit seeds, which collide among thousands of streams.
 * Pass &rng->gsl to any gsl_ran_* function. It points into itself, so never copy one. */
typedef struct {
    gsl_rng gsl;
    uint64_t state[4];
} pl_rng;

/* A seed that is unrelated to its parent and to those with other labels. */
uint64_t pl_derive_seed(uint64_t seed, uint64_t label);

void pl_rng_open(pl_rng *rng, uint64_t seed, uint64_t stream);

uint64_t pl_random_bits(pl_rng *rng);

/* Uniform on the open interval (0, 1). */
double pl_uniform(pl_rng *rng);

double pl_normal(pl_rng *rng);

/* Fills order with 0 to count - 1 in random order. */
void pl_permutation(pl_rng *rng, size_t count, size_t *order);

#endif
