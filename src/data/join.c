#include "plateau/rows.h"

#include <math.h>
#include <string.h>

enum { AHEAD = 32 };

/* All that is known of a group lies together, since groups are visited in no order. */
typedef struct {
    uint32_t first_left, first_right, right_rows;
} group_rows;

typedef struct {
    size_t left_rows, right_rows;
    const uint32_t *left_group, *right_group;
    group_rows *group; /* the first stands for no group, and stays empty */
    uint32_t *next;    /* for each right row, the next of its group */
    uint32_t *partner; /* for each left row, the first right row of its group */
    pl_join_kept kept;
} join;

static void chain_right_rows(const join *self, pl_join_side *side) {
    for (uint32_t row = (uint32_t)self->right_rows; row > 0; row--) {
        __builtin_prefetch(&self->group[self->right_group[row > AHEAD ? row - AHEAD : 0]]);
        if (!self->right_group[row - 1])
            continue;
        group_rows *group = &self->group[self->right_group[row - 1]];
        self->next[row - 1] = group->first_right;
        group->first_right = row;
        group->right_rows++;
    }
    for (uint32_t row = 1; row <= self->right_rows && !side->repeat[0]; row++)
        if (self->next[row - 1]) {
            side->repeat[0] = row;
            side->repeat[1] = self->next[row - 1];
        }
}

/* Fills everything but the pairs. */
static void survey(const join *self, pl_joined *joined) {
    size_t matched = 0, matched_right = 0;
    pl_join_side *side = joined->side;
    for (uint32_t row = 1; row <= self->left_rows; row++) {
        __builtin_prefetch(&self->group[self->left_group[row + AHEAD < self->left_rows ? row + AHEAD : 0]]);
        group_rows *group = &self->group[self->left_group[row - 1]];
        self->partner[row - 1] = group->first_right;
        matched += group->right_rows;
        side[0].unmatched += group->right_rows == 0;
        joined->multiplied += group->right_rows > 1;
        if (group->first_left) {
            if (!side[0].repeat[0]) {
                side[0].repeat[0] = group->first_left;
                side[0].repeat[1] = row;
            }
            joined->ambiguous = group->right_rows > 1 && !joined->ambiguous ? row : joined->ambiguous;
        } else if (group != self->group) {
            group->first_left = row;
            matched_right += group->right_rows;
        }
    }
    side[1].unmatched = self->right_rows - matched_right;
    size_t count = self->kept.matched * matched + self->kept.left_only * side[0].unmatched +
                   self->kept.right_only * side[1].unmatched;
    joined->count = joined->ambiguous ? 0 : count;
}

static void list_lone_rows(const join *self, pl_join_side *side) {
    for (uint32_t row = 1, count = 0; count < side[0].unmatched; row++)
        if (!self->partner[row - 1])
            side[0].lone[count++] = row;
    for (uint32_t row = 1, count = 0; count < side[1].unmatched; row++)
        if (!self->group[self->right_group[row - 1]].first_left)
            side[1].lone[count++] = row;
}

/* The lists start as zeros, which stand for no row. */
static void list_pairs(const join *self, pl_joined *joined) {
    uint32_t *left = joined->side[0].row, *right = joined->side[1].row;
    size_t count = 0;
    for (uint32_t row = 1; row <= self->left_rows; row++) {
        uint32_t partner = self->partner[row - 1];
        if (!partner && self->kept.left_only)
            left[count++] = row;
        for (; partner && self->kept.matched; partner = joined->multiplied ? self->next[partner - 1] : 0) {
            left[count] = row;
            right[count++] = partner;
        }
    }
    memcpy(right + count, joined->side[1].lone, (joined->count - count) * sizeof *right);
}

static void count_ambiguous(const join *self, pl_joined *joined) {
    uint32_t group = self->left_group[joined->ambiguous - 1];
    for (size_t i = 0; i < self->left_rows; i++)
        joined->side[0].ambiguous += self->left_group[i] == group;
    joined->side[1].ambiguous = self->group[group].right_rows;
}

/* Groups the left rows and then the right ones. A row that lacks part of its key gets no group. */
static pl_status group_both(pl_context *context, const pl_join_input input[2], uint32_t *group, size_t *count,
                            pl_join_side *side) {
    size_t n = input[0].n + input[1].n, keys = input[0].keys.count;
    pl_arena scratch = {0};
    double *stacked = PL_NEW(&scratch, double, (n * keys));
    const double **column = PL_NEW(&scratch, const double *, keys);
    for (size_t j = 0; !scratch.failed && j < keys; j++) {
        column[j] = memcpy(stacked + j * n, input[0].keys.column[j], input[0].n * sizeof(double));
        memcpy(stacked + j * n + input[0].n, input[1].keys.column[j], input[1].n * sizeof(double));
    }
    pl_status status = scratch.failed ? pl_out_of_memory(context)
                                      : pl_group_rows(context, n, (pl_columns){keys, column}, group, count);
    for (size_t j = 0; status == PL_OK && j < keys; j++)
        for (size_t i = 0, gaps = pl_tally_of(n, column[j]).missing; gaps > 0; i++)
            if (isnan(column[j][i])) {
                gaps--;
                group[i] = 0;
                side[i >= input[0].n].has_gaps = true;
            }
    pl_arena_free(&scratch);
    return status;
}

static pl_status join_in(pl_context *context, pl_arena *arena, pl_arena *scratch, const pl_join_input input[2],
                         pl_join_kept kept, pl_joined *joined) {
    size_t groups = 0;
    uint32_t *group = PL_NEW(scratch, uint32_t, input[0].n + input[1].n);
    pl_status status = group ? group_both(context, input, group, &groups, joined->side) : pl_out_of_memory(context);
    if (status != PL_OK)
        return status;
    join self = {.left_rows = input[0].n,
                 .right_rows = input[1].n,
                 .left_group = group,
                 .right_group = group + input[0].n,
                 .group = PL_NEW(scratch, group_rows, groups + 1),
                 .next = PL_NEW(scratch, uint32_t, input[1].n),
                 .partner = PL_NEW(scratch, uint32_t, input[0].n),
                 .kept = kept};
    if (scratch->failed)
        return pl_out_of_memory(context);
    chain_right_rows(&self, &joined->side[1]);
    survey(&self, joined);
    for (pl_join_side *side = joined->side; side < joined->side + 2; side++) {
        side->row = PL_NEW(arena, uint32_t, joined->count);
        side->lone = PL_NEW(arena, uint32_t, side->unmatched);
    }
    if (arena->failed)
        return pl_out_of_memory(context);
    list_lone_rows(&self, joined->side);
    if (joined->ambiguous)
        count_ambiguous(&self, joined);
    else
        list_pairs(&self, joined);
    return PL_OK;
}

pl_status pl_join(pl_context *context, pl_arena *arena, const pl_join_input input[2], pl_join_kept kept,
                  pl_joined *joined) {
    pl_arena scratch = {0};
    *joined = (pl_joined){0};
    pl_status status = join_in(context, arena, &scratch, input, kept, joined);
    pl_arena_free(&scratch);
    return status;
}
