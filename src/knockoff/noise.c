/* The Box-Muller transform of a counter's hash. With no state, table or branch, all of it runs in vector registers. */
#include "knockoff/noise.h"

#include "base/simd.h"
#include "base/splitmix.h"
#include "plateau/random.h"

#include <string.h>

enum { PAIRS = PL_NOISE_BATCH / 2 };

/* Splits off a power of two so that the rest lies within sqrt(2) of 1, where the series of atanh is short. */
PL_INLINE float logarithm(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = ((bits + 0x004afb0d) >> 23) - 127;
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof x);
    float t = (x - 1) / (x + 1), u = t * t;
    return (float)exponent * 0.69314718f + 2 * t * (1 + u * (1.f / 3 + u * (1.f / 5 + u * (1.f / 7 + u * (1.f / 9)))));
}

/* For angles within pi / 2 of zero. */
PL_INLINE float sine(float x) {
    float u = x * x;
    return x * (1 - u * (1.f / 6 - u * (1.f / 120 - u * (1.f / 5040 - u * (1.f / 362880 - u * (1.f / 39916800))))));
}

PL_VECTORIZED void pl_noise(uint64_t seed, uint64_t stream, size_t count, float *noise) {
    const float quarter_turn = 1.57079633f;
    uint64_t key = pl_derive_seed(seed, stream);
    for (size_t first = 0; first < count; first += PL_NOISE_BATCH) {
        float *out = noise + first;
#pragma omp simd
        for (size_t i = 0; i < PAIRS; i++) {
            uint64_t bits = pl_splitmix(key, first / 2 + i);
            float uniform = ((float)(int32_t)(bits >> 33) + 0.5f) * 0x1p-31f;
            float radius = sqrtf(-2 * logarithm(uniform));
            float half_angle = (float)(int32_t)(uint32_t)bits * 0x1p-31f * quarter_turn;
            float s = sine(half_angle), c = sine(quarter_turn - fabsf(half_angle));
            out[i] = radius * (c * c - s * s);
            out[PAIRS + i] = radius * 2 * s * c;
        }
    }
}
