/* SplitMix64 (Steele, Lea and Flood 2014), whose output at any position comes without the earlier ones. */
#ifndef PLATEAU_SPLITMIX_H
#define PLATEAU_SPLITMIX_H

#include "base/simd.h"

#include <stdint.h>

/* For each position, a bijection that spreads nearby keys apart. */
PL_INLINE uint64_t pl_splitmix(uint64_t key, uint64_t position) {
    uint64_t x = key + position * 0x9e3779b97f4a7c15u;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

#endif
