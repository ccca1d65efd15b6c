/* Ordering, grouping and joining the rows of a table. Every column has n values, n < 2^31, and NaN is missing.
 * Rows and groups are numbered from 1, and 0 stands for none. */
#ifndef PLATEAU_ROWS_H
#define PLATEAU_ROWS_H

#include "plateau/arena.h"
#include "plateau/columns.h"
#include "plateau/context.h"
#include "plateau/texts.h"

#include <stdint.h>

/* Fills order with the rows sorted by the first key, ties by the next, and full ties by row. Missing comes last.
 * If is_new is not NULL, it gets whether each place starts another combination of keys. */
pl_status pl_order_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *order, bool *is_new);

/* The same for texts, by their bytes. */
pl_status pl_order_texts(pl_context *context, size_t n, const pl_text *texts, uint32_t *order, bool *is_new);

typedef struct {
    size_t count;
    const uint32_t *of; /* each row's group */
} pl_membership;

/* Numbers the distinct combinations of keys in sorted order. Missing is a value like any other, and the last. */
pl_status pl_group_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *group, size_t *count);

typedef struct {
    size_t nonzero, missing;
} pl_tally;

pl_tally pl_tally_of(size_t n, const double *x);

typedef struct {
    bool left_only, matched, right_only;
} pl_join_kept;

typedef struct {
    size_t n;
    pl_columns keys;
} pl_join_input;

typedef struct {
    uint32_t *row;      /* each result row's row on this side */
    size_t unmatched;   /* rows with no partner */
    uint32_t *lone;     /* those rows */
    bool has_gaps;      /* some row lacks part of its key */
    uint32_t repeat[2]; /* two rows with one key, if there are any */
    size_t ambiguous;   /* rows with the ambiguous key */
} pl_join_side;

typedef struct {
    size_t count;
    pl_join_side side[2]; /* left and right */
    size_t multiplied;    /* left rows with several partners */
    uint32_t ambiguous;   /* a left row whose key repeats on both sides; then no pairs are listed */
} pl_joined;

/* Pairs each left row with the right rows of its key, in order, and then lists the right rows that have no partner.
 * A row that lacks part of its key has none. Both sides have as many keys, and under 2^31 rows together. */
pl_status pl_join(pl_context *context, pl_arena *arena, const pl_join_input input[2], pl_join_kept kept,
                  pl_joined *joined);

#endif
