#include "plateau/sketch.h"

#include "plateau/arena.h"
#include "plateau/random.h"

#include <gsl/gsl_sort_ulong.h>
#include <math.h>

static uint64_t rounded(double value, int bits) {
    if (!isfinite(value))
        return 1;
    int exponent;
    double mantissa = round(ldexp(frexp(value, &exponent), bits));
    /* Rounding may have carried into the next power of two. */
    int carry;
    mantissa = ldexp(frexp(mantissa, &carry), bits);
    return ((uint64_t)(int64_t)mantissa << 12) + (uint64_t)(exponent + carry + 2048);
}

pl_status pl_sketch_rows(pl_context *context, size_t n, pl_columns columns, pl_sketch *sketch) {
    if (sketch->bits < 1 || sketch->bits > 52 || sketch->stride == 0 || sketch->buckets == 0)
        return pl_fail(context, PL_BAD_INPUT, "a sketch needs buckets, a stride, and 1 to 52 bits");
    pl_arena arena = {0};
    unsigned long *key = PL_NEW(&arena, unsigned long, n);
    if (!key)
        return pl_out_of_memory(context);
    size_t taken = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t hash = 0;
        for (size_t j = 0; j < columns.count; j++)
            hash = pl_derive_seed(hash, rounded(columns.column[j][i], sketch->bits));
        if (hash % sketch->stride == 0)
            key[taken++] = hash / sketch->stride;
    }
    gsl_sort_ulong(key, 1, taken);
    sketch->distinct = sketch->repeated = 0;
    for (size_t i = 0; i < taken; i++)
        if (i == 0 || key[i] != key[i - 1]) {
            sketch->sum[key[i] / 2 % sketch->buckets] += key[i] % 2 ? 1 : -1;
            sketch->distinct++;
            sketch->repeated += i + 1 < taken && key[i + 1] == key[i];
        }
    pl_arena_free(&arena);
    return PL_OK;
}
