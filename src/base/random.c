#include "plateau/random.h"

#include "base/splitmix.h"

#include <gsl/gsl_randist.h>

static uint64_t rotate(uint64_t x, int bits) {
    return (x << bits) | (x >> (64 - bits));
}

/* The xoshiro256++ recurrence (Blackman and Vigna 2021). */
static uint64_t advance(uint64_t *state) {
    uint64_t a = state[0], b = state[1], c = state[2] ^ a, d = state[3] ^ b;
    uint64_t output = rotate(a + state[3], 23) + a;
    state[0] = a ^ d;
    state[1] = b ^ c;
    state[2] = c ^ (b << 17);
    state[3] = rotate(d, 45);
    return output;
}

static unsigned long next_integer(void *state) {
    return advance(state) >> 32;
}

static double next_double(void *state) {
    return ((double)(advance(state) >> 12) + 0.5) * 0x1p-52;
}

static const gsl_rng_type generator = {"xoshiro256++", UINT32_MAX,   0,          4 * sizeof(uint64_t),
                                       NULL,           next_integer, next_double};

uint64_t pl_derive_seed(uint64_t seed, uint64_t label) {
    return pl_splitmix(pl_splitmix(seed, 1) ^ label, 1);
}

void pl_rng_open(pl_rng *rng, uint64_t seed, uint64_t stream) {
    rng->gsl = (gsl_rng){&generator, rng->state};
    for (uint64_t i = 0; i < 4; i++)
        rng->state[i] = pl_derive_seed(pl_derive_seed(seed, stream), i);
}

uint64_t pl_random_bits(pl_rng *rng) {
    return advance(rng->state);
}

double pl_uniform(pl_rng *rng) {
    return next_double(rng->state);
}

double pl_normal(pl_rng *rng) {
    return gsl_ran_gaussian_ziggurat(&rng->gsl, 1);
}

void pl_permutation(pl_rng *rng, size_t count, size_t *order) {
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    if (count > 1)
        gsl_ran_shuffle(&rng->gsl, order, count, sizeof *order);
}
