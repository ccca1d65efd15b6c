#include "plateau/rows.h"

#include "base/simd.h"
#include "base/sizes.h"
#include "base/splitmix.h"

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

static uint32_t hash_of(pl_text text) {
    uint64_t hash = text.length, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        hash = pl_splitmix(hash ^ word, 1);
    }
    for (word = 0; at < text.length; at++)
        word = word << 8 | (unsigned char)text.bytes[at];
    return (uint32_t)pl_splitmix(hash ^ word, 1);
}

typedef struct {
    uint32_t hash, row;
} text_slot;

static bool same_text(pl_text held, pl_text text) {
    return held.length == text.length && (held.bytes == text.bytes || memcmp(held.bytes, text.bytes, text.length) == 0);
}

pl_status pl_group_texts(pl_context *context, size_t n, const pl_text *texts, uint32_t *group, size_t *count) {
    enum { AHEAD = 16 };
    size_t size = 2;
    while (2 * size < 3 * n + 2)
        size *= 2;
    pl_arena scratch = {0};
    text_slot *table = PL_NEW(&scratch, text_slot, size);
    if (!table)
        return pl_out_of_memory(context);
    /* All hashes come first, so that their slots can be fetched ahead. */
    for (size_t i = 0; i < n; i++) {
        __builtin_prefetch(texts[pl_smaller(i + AHEAD, n - 1)].bytes);
        group[i] = hash_of(texts[i]);
    }
    *count = 0;
    for (size_t i = 0; i < n; i++) {
        __builtin_prefetch(&table[group[pl_smaller(i + AHEAD, n - 1)] & (size - 1)]);
        uint32_t hash = group[i];
        size_t at = hash & (size - 1);
        while (table[at].row && !(table[at].hash == hash && same_text(texts[table[at].row - 1], texts[i])))
            at = (at + 1) & (size - 1);
        if (table[at].row) {
            group[i] = group[table[at].row - 1];
        } else {
            table[at] = (text_slot){hash, (uint32_t)i + 1};
            group[i] = texts[i].length > 0 ? (uint32_t)++ * count : 0;
        }
    }
    pl_arena_free(&scratch);
    return PL_OK;
}
