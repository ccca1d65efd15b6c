#ifndef PLATEAU_SIZES_H
#define PLATEAU_SIZES_H

#include <stddef.h>

static inline size_t pl_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t pl_round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

#endif
