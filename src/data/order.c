/* A stable radix sort from the most significant digit. A row is a sequence of 64-bit words, and the next word is
 * fetched only for rows that are tied so far. */
#include "plateau/rows.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>

enum { FEW = 24, MOST_BITS = 11, WORD_BYTES = 7, AHEAD = 16 };

/* Fills the words at this depth for rows that agree in all earlier ones. Returns false if they have no more. */
typedef bool word_source(const void *data, size_t depth, size_t count, const uint32_t *row, uint64_t *word);

typedef struct {
    uint64_t *word, *spare_word;
    uint32_t *row, *spare_row;
} sorter;

static void insertion_sort(size_t count, uint64_t *word, uint32_t *row) {
    for (size_t i = 1; i < count; i++) {
        uint64_t moved = word[i];
        uint32_t moved_row = row[i];
        size_t k = i;
        for (; k > 0 && word[k - 1] > moved; k--) {
            word[k] = word[k - 1];
            row[k] = row[k - 1];
        }
        word[k] = moved;
        row[k] = moved_row;
    }
}

static int bit_width(uint64_t x) {
    return 64 - __builtin_clzll(x);
}

/* Each level takes at least five bits off the range, which bounds the recursion. */
static void sort_words(const sorter *self, size_t first, size_t count) { /* NOLINT(misc-no-recursion) */
    uint64_t *word = self->word + first, low = word[0], high = word[0];
    uint32_t *row = self->row + first;
    if (count <= FEW) {
        insertion_sort(count, word, row);
        return;
    }
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= word[i] >= high;
        low = word[i] < low ? word[i] : low;
        high = word[i] > high ? word[i] : high;
    }
    if (sorted)
        return;
    int bits = (int)pl_smaller(MOST_BITS, (size_t)bit_width(count)), shift = bit_width(high - low) - bits;
    shift = shift > 0 ? shift : 0;
    size_t digits = ((high - low) >> shift) + 1;
    uint32_t end[(1 << MOST_BITS) + 1];
    memset(end, 0, (digits + 1) * sizeof *end);
    for (size_t i = 0; i < count; i++)
        end[((word[i] - low) >> shift) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        end[digit] += end[digit - 1];
    for (size_t i = 0; i < count; i++) {
        uint32_t place = end[(word[i] - low) >> shift]++;
        self->spare_word[place] = word[i];
        self->spare_row[place] = row[i];
    }
    memcpy(word, self->spare_word, count * sizeof *word);
    memcpy(row, self->spare_row, count * sizeof *row);
    /* Neighbouring small buckets are finished together. */
    size_t pending = 0, start = 0;
    for (size_t digit = 0; digit < digits && shift > 0; start = end[digit++])
        if (end[digit] - start > FEW) {
            insertion_sort(start - pending, word + pending, row + pending);
            sort_words(self, first + start, end[digit] - start);
            pending = end[digit];
        }
    insertion_sort(start - pending, word + pending, row + pending);
}

/* Sorts each run of tied rows by its next word, and splits it. Returns whether any run had such a word. */
static bool refine(const sorter *self, size_t n, word_source *source, const void *data, size_t depth, bool *is_new) {
    bool refined = false;
    for (size_t first = 0, end = 1; first < n; first = end++) {
        while (end < n && !is_new[end])
            end++;
        if (end - first == 1 || !source(data, depth, end - first, self->row + first, self->word + first))
            continue;
        sort_words(self, first, end - first);
        for (size_t i = first + 1; i < end; i++)
            is_new[i] = self->word[i] != self->word[i - 1];
        refined = true;
    }
    return refined;
}

static pl_status order_by_words(pl_context *context, size_t n, word_source *source, const void *data, uint32_t *order,
                                bool *is_new) {
    pl_arena scratch = {0};
    sorter self = {PL_NEW(&scratch, uint64_t, n), PL_NEW(&scratch, uint64_t, n), order, PL_NEW(&scratch, uint32_t, n)};
    is_new = is_new ? is_new : PL_NEW(&scratch, bool, n);
    pl_status status = scratch.failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t i = 0; i < n && status == PL_OK; i++) {
        order[i] = (uint32_t)i + 1;
        is_new[i] = i == 0;
    }
    for (size_t depth = 0; status == PL_OK && refine(&self, n, source, data, depth, is_new); depth++)
        status = pl_progress(context, 0);
    pl_arena_free(&scratch);
    return status;
}

/* A number's bits, changed so that they rise with it. Adding zero turns -0 into 0. */
static bool number_words(const void *data, size_t depth, size_t count, const uint32_t *row, uint64_t *word) {
    const pl_columns *keys = data;
    if (depth >= keys->count)
        return false;
    for (size_t i = 0; i < count; i++) {
        double x = keys->column[depth][row[i] - 1] + 0.0;
        uint64_t bits;
        memcpy(&bits, &x, sizeof bits);
        word[i] = isnan(x) ? UINT64_MAX : bits ^ (-(bits >> 63) | (uint64_t)1 << 63);
    }
    return true;
}

/* Seven bytes and then their count, so that a text comes before those that it begins. */
static bool text_words(const void *data, size_t depth, size_t count, const uint32_t *row, uint64_t *word) {
    const pl_text *texts = data;
    size_t offset = depth * WORD_BYTES;
    if (texts[row[0] - 1].length < offset)
        return false;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&texts[row[pl_smaller(i + 2 * AHEAD, count - 1)] - 1]);
        __builtin_prefetch(texts[row[pl_smaller(i + AHEAD, count - 1)] - 1].bytes + offset);
        pl_text text = texts[row[i] - 1];
        size_t length = pl_smaller(text.length - offset, WORD_BYTES);
        uint64_t packed = length;
        for (size_t k = 0; k < length; k++)
            packed |= (uint64_t)(unsigned char)text.bytes[offset + k] << 8 * (WORD_BYTES - k);
        word[i] = packed;
    }
    return true;
}

pl_status pl_order_rows(pl_context *context, size_t n, pl_columns keys, uint32_t *order, bool *is_new) {
    return order_by_words(context, n, number_words, &keys, order, is_new);
}

pl_status pl_order_texts(pl_context *context, size_t n, const pl_text *texts, uint32_t *order, bool *is_new) {
    return order_by_words(context, n, text_words, texts, order, is_new);
}
