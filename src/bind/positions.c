#include "bind/positions.h"

#include "base/simd.h"

/* Returns how many values are neither missing nor a position. */
PL_VECTORIZED static double narrow(size_t count, const double *values, double limit, uint32_t *positions) {
    double strays = 0;
#pragma omp simd reduction(+ : strays)
    for (size_t i = 0; i < count; i++) {
        strays += values[i] < 1 || values[i] > limit ? 1.0 : 0.0;
        positions[i] = (uint32_t)(int32_t)(values[i] >= 1 && values[i] <= limit ? values[i] : 0);
    }
    return strays;
}

PL_VECTORIZED static void widen(size_t count, const uint32_t *positions, double *values) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double position = (int32_t)positions[i];
        values[i] = position > 0 ? position : NAN;
    }
}

uint32_t *bind_positions(bind_call *call, int index, size_t limit, size_t *count) {
    if (lua_istable(call->L, index)) {
        const size_t *listed = bind_indices(call, index, limit, count);
        uint32_t *positions = BIND_NEW(call, uint32_t, *count);
        for (size_t i = 0; i < *count; i++)
            positions[i] = (uint32_t)listed[i] + 1;
        return positions;
    }
    const bind_vector *vector = bind_check_vector(call->L, index);
    uint32_t *positions = BIND_NEW(call, uint32_t, *count = vector->length);
    if (narrow(vector->length, vector->value, (double)limit, positions) > 0)
        luaL_error(call->L, "a position is not between 1 and %I", (lua_Integer)limit);
    return positions;
}

pl_membership bind_groups(bind_call *call, int index, size_t n) {
    lua_State *L = call->L;
    if (lua_isnil(L, index)) {
        uint32_t *ones = BIND_NEW(call, uint32_t, n);
        for (size_t i = 0; i < n; i++)
            ones[i] = 1;
        return (pl_membership){1, ones};
    }
    size_t count = bind_size_field(L, index, "count", 0), length;
    bind_field(L, index, "of");
    pl_membership groups = {count, bind_positions(call, -1, count, &length)};
    luaL_argcheck(L, length == n, index, "each row needs a group");
    lua_pop(L, 1);
    return groups;
}

void bind_push_positions(lua_State *L, size_t count, const uint32_t *positions) {
    widen(count, positions, bind_push_unfilled(L, count));
}
