/* Exponentials and logarithms in single precision, good to a few units in the last place. Inside a vector loop they
 * are several times as fast as calls to the library, which spill every register and branch on rare values. */
#ifndef PLATEAU_FLOATS_H
#define PLATEAU_FLOATS_H

#include "base/simd.h"

#include <stdint.h>
#include <string.h>

/* For x within 80 of zero. Adding ROUNDER leaves the nearest power of two in the low bits. */
PL_INLINE float pl_expf(float x) {
    const float ROUNDER = 0x1.8p23f;
    float shifted = x * 1.44269504f + ROUNDER, power = shifted - ROUNDER;
    float r = x - power * 0.693359375f + power * 2.12194440e-4f;
    float rest = 1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    uint32_t exponent, bits;
    memcpy(&exponent, &shifted, sizeof exponent);
    memcpy(&bits, &rest, sizeof bits);
    bits += exponent << 23;
    memcpy(&rest, &bits, sizeof rest);
    return rest;
}

/* For positive, normal x. Splits off a power of two so that the rest lies within sqrt(2) of 1, where the series of
 * atanh is short. */
PL_INLINE float pl_logf(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = ((bits + 0x004afb0d) >> 23) - 127;
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof x);
    float t = (x - 1) / (x + 1), u = t * t;
    return (float)exponent * 0.69314718f + 2 * t * (1 + u * (1.f / 3 + u * (1.f / 5 + u * (1.f / 7 + u * (1.f / 9)))));
}

#endif
