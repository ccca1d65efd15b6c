/* Ordering, grouping and joining the rows of a table. Every column has n values, n < 2^31, and NaN is missing.
 * Rows and groups are numbered from 1, and 0 stands for none. */
#ifndef PLATEAU_ROWS_H
#define PLATEAU_ROWS_H

#include "plateau/arena.h"
#include "plateau/columns.h"
#include "plateau/context.h"

#include <stdint.h>

typedef struct {
    const char *bytes;
    size_t length;
} pl_text;

/* Fills order with the rows sorted by the first key, ties by the next, and full ties by row. Missing comes last.
 * If is_new is not NULL, it gets whether each place starts another combination of keys. */
pl_status pl_order_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *order, bool *is_new);

/* The same for texts, by their bytes. */
pl_status pl_order_texts(pl_context *context, size_t n, const pl_text *texts, uint32_t *order, bool *is_new);

typedef struct {
    size_t count;
    const uint32_t *of; /* each row's group */
} pl_groups;

/* Numbers the distinct combinations of keys in sorted order. Missing is a value like any other, and the last. */
pl_status pl_group_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *group, size_t *count);

/* Numbers the distinct texts in order of first appearance. An empty text gets 0. */
pl_status pl_group_texts(pl_context *context, size_t n, const pl_text *texts, uint32_t *group, size_t *count);

typedef struct {
    bool left_only, matched, right_only;
} pl_join_kept;

typedef struct {
    size_t unmatched;   /* rows with no partner */
    uint32_t repeat[2]; /* two rows of one group, if there are any */
} pl_join_side;

typedef struct {
    size_t count;
    uint32_t *left, *right; /* each result row's row on that side */
    pl_join_side side[2];   /* left and right */
    size_t multiplied;      /* left rows with several partners */
    uint32_t ambiguous;     /* a left row whose group repeats on both sides; then no pairs are listed */
} pl_joined;

/* Pairs each left row with the right rows of its group, in order, and then lists the right rows that have no partner.
 * The groups cover the left rows and then the right ones. A row of no group has no partner. */
pl_status pl_join(pl_context *context, pl_arena *arena, size_t left_rows, size_t right_rows, pl_groups groups,
                  pl_join_kept kept, pl_joined *joined);

#endif
