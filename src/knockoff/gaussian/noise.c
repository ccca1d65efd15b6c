/* The Box-Muller transform of a counter's hash. With no state, table or branch, all of it runs in vector registers. */
#include "knockoff/gaussian/noise.h"

#include "base/floats.h"
#include "base/splitmix.h"
#include "plateau/random.h"

enum { PAIRS = PL_NOISE_BATCH / 2 };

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
            float radius = sqrtf(-2 * pl_logf(uniform));
            float half_angle = (float)(int32_t)(uint32_t)bits * 0x1p-31f * quarter_turn;
            float s = sine(half_angle), c = sine(quarter_turn - fabsf(half_angle));
            out[i] = radius * (c * c - s * s);
            out[PAIRS + i] = radius * 2 * s * c;
        }
    }
}
