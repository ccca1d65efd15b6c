#include "plateau/rows.h"

typedef struct {
    size_t left_rows, right_rows;
    const uint32_t *left_group, *right_group;
    uint32_t *start, *member; /* the right rows of each group */
    uint32_t *first_left;     /* of each group */
    pl_join_kept kept;
} join;

/* Lists the rows group by group. Group g lies in member[start[g]] to member[start[g + 1] - 1]. */
static void list_members(size_t n, pl_groups groups, uint32_t *start, uint32_t *member) {
    for (size_t i = 0; i < n; i++)
        start[groups.of[i]]++;
    for (size_t g = 1; g <= groups.count + 1; g++)
        start[g] += start[g - 1];
    for (size_t i = n; i > 0; i--)
        member[--start[groups.of[i - 1]]] = (uint32_t)i;
}

static uint32_t right_rows_in(const join *self, uint32_t group) {
    return group ? self->start[group + 1] - self->start[group] : 0;
}

static void note_repeat(pl_join_side *side, uint32_t first, size_t again) {
    if (!side->repeat[0]) {
        side->repeat[0] = first;
        side->repeat[1] = (uint32_t)again;
    }
}

/* Fills everything but the pairs. */
static void survey(const join *self, pl_joined *joined) {
    size_t matched = 0;
    for (size_t i = 0; i < self->left_rows; i++) {
        uint32_t group = self->left_group[i], partners = right_rows_in(self, group);
        matched += partners;
        joined->side[0].unmatched += partners == 0;
        joined->multiplied += partners > 1;
        if (self->first_left[group]) {
            note_repeat(&joined->side[0], self->first_left[group], i + 1);
            joined->ambiguous = partners > 1 && !joined->ambiguous ? (uint32_t)i + 1 : joined->ambiguous;
        } else if (group) {
            self->first_left[group] = (uint32_t)i + 1;
        }
    }
    for (size_t i = 0; i < self->right_rows; i++) {
        uint32_t group = self->right_group[i];
        joined->side[1].unmatched += !self->first_left[group];
        if (right_rows_in(self, group) > 1)
            note_repeat(&joined->side[1], self->member[self->start[group]], self->member[self->start[group] + 1]);
    }
    size_t count = self->kept.matched * matched + self->kept.left_only * joined->side[0].unmatched +
                   self->kept.right_only * joined->side[1].unmatched;
    joined->count = joined->ambiguous ? 0 : count;
}

/* The lists start as zeros, which stand for no row. */
static void list_pairs(const join *self, uint32_t *left, uint32_t *right) {
    size_t count = 0;
    for (size_t i = 0; i < self->left_rows; i++) {
        uint32_t group = self->left_group[i], partners = right_rows_in(self, group);
        if (partners == 0 && self->kept.left_only)
            left[count++] = (uint32_t)i + 1;
        for (uint32_t k = 0; k < partners && self->kept.matched; k++) {
            left[count] = (uint32_t)i + 1;
            right[count++] = self->member[self->start[group] + k];
        }
    }
    for (size_t i = 0; i < self->right_rows && self->kept.right_only; i++)
        if (!self->first_left[self->right_group[i]])
            right[count++] = (uint32_t)i + 1;
}

pl_status pl_join(pl_context *context, pl_arena *arena, size_t left_rows, size_t right_rows, pl_groups groups,
                  pl_join_kept kept, pl_joined *joined) {
    pl_arena scratch = {0};
    join self = {.left_rows = left_rows,
                 .right_rows = right_rows,
                 .left_group = groups.of,
                 .right_group = groups.of + left_rows,
                 .start = PL_NEW(&scratch, uint32_t, groups.count + 2),
                 .member = PL_NEW(&scratch, uint32_t, right_rows),
                 .first_left = PL_NEW(&scratch, uint32_t, groups.count + 1),
                 .kept = kept};
    *joined = (pl_joined){0};
    if (!scratch.failed) {
        list_members(right_rows, (pl_groups){groups.count, self.right_group}, self.start, self.member);
        survey(&self, joined);
        joined->left = PL_NEW(arena, uint32_t, joined->count);
        joined->right = PL_NEW(arena, uint32_t, joined->count);
    }
    bool has_room = joined->left && joined->right;
    if (has_room && joined->count > 0)
        list_pairs(&self, joined->left, joined->right);
    pl_arena_free(&scratch);
    return has_room ? PL_OK : pl_out_of_memory(context);
}
