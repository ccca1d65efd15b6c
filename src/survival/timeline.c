#include "survival/timeline.h"

#include "plateau/rows.h"

static size_t largest_code(size_t n, const double *codes) {
    size_t largest = 1;
    for (size_t i = 0; codes && i < n; i++)
        largest = (size_t)codes[i] > largest ? (size_t)codes[i] : largest;
    return largest;
}

/* Turns counts, stored one place late, into the positions at which their runs start. */
static void accumulate(size_t count, size_t *starts) {
    for (size_t k = 0; k < count; k++)
        starts[k + 1] += starts[k];
}

static size_t stratum_of(const pl_outcome *outcome, size_t mark) {
    return outcome->stratum ? (size_t)outcome->stratum[mark < outcome->n ? mark : mark - outcome->n] - 1 : 0;
}

/* The exits and late entries, by stratum and then by time. Row i's exit has the index i, and its entry n + i. */
typedef struct {
    size_t count;
    uint32_t *index;
    bool *starts_slot;
} marks;

static bool sort_marks(pl_arena *scratch, const pl_outcome *outcome, marks *sorted) {
    size_t n = outcome->n, most = outcome->entry ? 2 * n : n, count = 0;
    double *time = PL_NEW(scratch, double, most), *stratum = PL_NEW(scratch, double, outcome->stratum ? most : 0);
    uint32_t *index = PL_NEW(scratch, uint32_t, most);
    *sorted = (marks){.index = PL_NEW(scratch, uint32_t, most), .starts_slot = PL_NEW(scratch, bool, most)};
    if (scratch->failed)
        return false;
    for (size_t mark = 0; mark < most; mark++) {
        time[count] = mark < n ? outcome->time[mark] : outcome->entry[mark - n];
        if (outcome->stratum)
            stratum[count] = (double)stratum_of(outcome, mark);
        index[count] = (uint32_t)mark;
        count += mark < n || time[count] > 0;
    }
    size_t in_order = !outcome->stratum && count > 0;
    while (in_order > 0 && in_order < count && time[in_order - 1] <= time[in_order])
        in_order++;
    if (in_order == count) {
        for (size_t m = 0; m < count; m++)
            sorted->starts_slot[m] = m == 0 || time[m - 1] < time[m];
        *sorted = (marks){count, index, sorted->starts_slot};
        return true;
    }
    const double *keys[] = {stratum, time};
    pl_columns by = outcome->stratum ? (pl_columns){2, keys} : (pl_columns){1, keys + 1};
    if (pl_order_rows(&(pl_context){0}, count, by, sorted->index, sorted->starts_slot) != PL_OK)
        return false;
    for (sorted->count = 0; sorted->count < count; sorted->count++)
        sorted->index[sorted->count] = index[sorted->index[sorted->count] - 1];
    return true;
}

/* late[i] becomes the slot after the entry of the unsorted row i; it stays 0 for a row that is there from the start. */
static void find_slots(const pl_outcome *outcome, marks sorted, size_t *late, pl_timeline *line) {
    size_t rows = 0;
    for (size_t m = 0; m < sorted.count; m++) {
        size_t index = sorted.index[m];
        if (sorted.starts_slot[m]) {
            line->first_row[line->slots] = rows;
            line->time[line->slots++] = index < outcome->n ? outcome->time[index] : outcome->entry[index - outcome->n];
            line->first_slot[stratum_of(outcome, index) + 1]++;
        }
        if (index >= outcome->n) {
            late[index - outcome->n] = line->slots;
            continue;
        }
        line->row[rows] = index;
        line->exit[rows++] = line->slots - 1;
    }
    line->first_row[line->slots] = rows;
    accumulate(line->strata, line->first_slot);
    for (size_t i = 0; i < rows; i++) {
        size_t entered = outcome->entry ? late[line->row[i]] : 0;
        line->enter[i] = entered ? entered : line->first_slot[stratum_of(outcome, line->row[i])];
    }
}

static void order_arrivals(size_t *next, pl_timeline *line) {
    for (size_t i = 0; i < line->outcome.n; i++)
        next[line->enter[i] + 1]++;
    accumulate(line->slots, next);
    for (size_t i = 0; i < line->outcome.n; i++)
        line->arrival[next[line->enter[i]]++] = i;
}

static void find_units(bool *failed, pl_timeline *line) {
    const pl_outcome *outcome = &line->outcome;
    for (size_t i = 0; i < outcome->n; i++) {
        size_t unit = line->unit[i] = outcome->subject ? (size_t)outcome->subject[i] - 1 : i;
        line->sampled |= outcome->event[i] > 0 && failed[unit];
        failed[unit] |= outcome->event[i] > 0;
    }
}

static bool lay_out(pl_arena *arena, pl_arena *scratch, const pl_outcome *outcome, pl_timeline *line) {
    size_t n = outcome->n;
    *line = (pl_timeline){.strata = largest_code(n, outcome->stratum),
                          .units = outcome->subject ? largest_code(n, outcome->subject) : n,
                          .sampled = outcome->weight != NULL};
    marks sorted;
    if (!sort_marks(scratch, outcome, &sorted))
        return false;
    size_t count = sorted.count;
    size_t *late = PL_NEW(scratch, size_t, n), *next = PL_NEW(scratch, size_t, count + 2);
    bool *failed = PL_NEW(scratch, bool, line->units);
    size_t **by_row[] = {&line->row, &line->enter, &line->exit, &line->arrival, &line->unit};
    for (size_t k = 0; k < sizeof by_row / sizeof *by_row; k++)
        *by_row[k] = PL_NEW(arena, size_t, n);
    line->time = PL_NEW(arena, double, count);
    line->first_row = PL_NEW(arena, size_t, count + 1);
    line->first_slot = PL_NEW(arena, size_t, line->strata + 1);
    double *ones = PL_NEW(arena, double, outcome->weight ? 0 : n);
    if (arena->failed || scratch->failed)
        return false;
    find_slots(outcome, sorted, late, line);
    line->outcome = pl_outcome_take(arena, outcome, n, line->row);
    if (arena->failed)
        return false;
    for (size_t i = 0; !outcome->weight && i < n; i++)
        ones[i] = 1;
    line->outcome.weight = outcome->weight ? line->outcome.weight : ones;
    order_arrivals(next, line);
    find_units(failed, line);
    return true;
}

bool pl_timeline_open(pl_arena *arena, const pl_outcome *outcome, pl_timeline *line) {
    pl_arena scratch = {0};
    bool opened = lay_out(arena, &scratch, outcome, line);
    pl_arena_free(&scratch);
    return opened;
}

/* From the last slot back, so that without late entry nothing is ever subtracted. With it, the sum starts afresh
 * whenever no one is at risk, which sheds the rounding error. */
void pl_sum_at_risk(const pl_timeline *line, const double *by_row, double *by_slot) {
    size_t row = line->outcome.n, arrived = row;
    for (size_t s = line->strata; s-- > 0;) {
        double sum = 0;
        /* Every slot then has a row, and the last to write to it leaves the whole sum. */
        for (; !line->outcome.entry && row > line->first_row[line->first_slot[s]]; row--)
            by_slot[line->exit[row - 1]] = sum += by_row[row - 1];
        for (size_t k = line->first_slot[s + 1]; line->outcome.entry && k-- > line->first_slot[s];) {
            for (; arrived > 0 && line->enter[line->arrival[arrived - 1]] > k; arrived--)
                sum -= by_row[line->arrival[arrived - 1]];
            if (arrived == row)
                sum = 0;
            for (; row > line->first_row[k]; row--)
                sum += by_row[row - 1];
            by_slot[k] = sum;
        }
    }
}

void pl_sum_while_at_risk(const pl_timeline *line, double *by_slot, double *by_row) {
    for (size_t s = 0; s < line->strata; s++) {
        size_t first = line->first_slot[s], end = line->first_slot[s + 1];
        double sum = 0;
        for (size_t k = first; k < end; k++)
            by_slot[k] = sum += by_slot[k];
        size_t first_row = line->first_row[first], end_row = line->first_row[end];
        for (size_t i = first_row; i < end_row; i++)
            by_row[i] = by_slot[line->exit[i]];
        for (size_t i = first_row; line->outcome.entry && i < end_row; i++)
            by_row[i] -= line->enter[i] > first ? by_slot[line->enter[i] - 1] : 0;
    }
}
