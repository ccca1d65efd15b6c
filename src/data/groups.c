#include "plateau/rows.h"

#include "base/simd.h"

#include <string.h>

/* The whole numbers from low to high, and then a slot for missing. */
typedef struct {
    double low, slots;
} key_span;

/* A key that holds a fraction has infinitely many slots. */
PL_VECTORIZED static key_span span_of(size_t n, const double *x) {
    double low = INFINITY, high = -INFINITY, fractions = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : fractions)
    for (size_t i = 0; i < n; i++) {
        double or_high = isnan(x[i]) ? INFINITY : x[i], or_low = isnan(x[i]) ? -INFINITY : x[i];
        low = or_high < low ? or_high : low;
        high = or_low > high ? or_low : high;
        fractions += floor(or_high) < or_high ? 1.0 : 0.0;
    }
    return (key_span){low, low > high ? 1 : fractions > 0 || isinf(low) ? INFINITY : high - low + 2};
}

PL_VECTORIZED static void add_digit(size_t n, const double *x, key_span span, uint32_t *slot) {
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        slot[i] = slot[i] * (uint32_t)span.slots + (uint32_t)(int32_t)(isnan(x[i]) ? span.slots - 1 : x[i] - span.low);
}

/* Codes and most identifiers are whole numbers in a narrow range, and need no sorting. Fills each row's slot in a table
 * of all combinations, and returns the table's size, or 0 if it would be much longer than the data. */
static size_t find_slots(size_t n, pl_columns keys, uint32_t *slot) {
    double slots = 1, most = fmin(4 * (double)n + 1024, INT32_MAX);
    memset(slot, 0, n * sizeof *slot);
    for (size_t j = 0; j < keys.count; j++) {
        key_span span = span_of(n, keys.column[j]);
        slots *= span.slots;
        if (slots > most)
            return 0;
        add_digit(n, keys.column[j], span, slot);
    }
    return (size_t)slots;
}

static uint32_t number_slots(size_t n, size_t slots, uint32_t *number, uint32_t *group) {
    uint32_t count = 0;
    for (size_t i = 0; i < n; i++)
        number[group[i]] = 1;
    for (size_t slot = 0; slot < slots; slot++)
        number[slot] = count += number[slot];
    for (size_t i = 0; i < n; i++)
        group[i] = number[group[i]];
    return count;
}

pl_status pl_group_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *group, size_t *count) {
    pl_arena scratch = {0};
    size_t slots = find_slots(n, keys, group);
    uint32_t *table = PL_NEW(&scratch, uint32_t, slots ? slots : n);
    bool *is_new = PL_NEW(&scratch, bool, slots ? 0 : n);
    pl_status status = scratch.failed ? pl_out_of_memory(context) : PL_OK;
    *count = 0;
    if (status == PL_OK && slots) {
        *count = number_slots(n, slots, table, group);
    } else if (status == PL_OK) {
        status = pl_order_rows(context, n, keys, table, is_new);
        for (size_t i = 0; i < n && status == PL_OK; i++)
            group[table[i] - 1] = (uint32_t)(*count += is_new[i]);
    }
    pl_arena_free(&scratch);
    return status;
}

PL_VECTORIZED pl_tally pl_tally_of(size_t n, const double *x) {
    size_t nonzero = 0, missing = 0;
#pragma omp simd reduction(+ : nonzero, missing)
    for (size_t i = 0; i < n; i++) {
        nonzero += fabs(x[i]) > 0;
        missing += x[i] != x[i];
    }
    return (pl_tally){nonzero, missing};
}
