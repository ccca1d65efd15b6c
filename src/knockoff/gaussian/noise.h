/* Standard normals by the million, in single precision. */
#ifndef PLATEAU_KNOCKOFF_NOISE_H
#define PLATEAU_KNOCKOFF_NOISE_H

#include <stddef.h>
#include <stdint.h>

enum { PL_NOISE_BATCH = 32 };

/* Fills count values, a multiple of PL_NOISE_BATCH, from the stream with this seed and number. */
void pl_noise(uint64_t seed, uint64_t stream, size_t count, float *noise);

#endif
