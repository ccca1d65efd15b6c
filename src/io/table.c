#include "plateau/table.h"

enum { FIRST_ITEMS = 16, FIRST_SLOTS = 1024, FIRST_BLOCK = 1 << 14, LARGEST_BLOCK = 1 << 25 };

void *pl_room_for_one(pl_arena *arena, void *items, size_t count, size_t size) {
    bool full = count >= FIRST_ITEMS && (count & (count - 1)) == 0;
    if (items && !full)
        return items;
    void *larger = pl_alloc(arena, full ? 2 * count : FIRST_ITEMS, size);
    if (larger && items)
        memcpy(larger, items, count * size);
    return larger;
}

/* Blocks grow with the table, so that a small file takes little and a large one gets huge pages. */
static size_t next_block_size(size_t last) {
    return last == 0 ? FIRST_BLOCK : last < LARGEST_BLOCK / 4 ? 4 * last : LARGEST_BLOCK;
}

static pl_row_block *add_block(pl_table *table, size_t last_room) {
    size_t row_size = table->width * sizeof(double), room = next_block_size(last_room * row_size) / row_size + 1;
    pl_row_block *blocks = pl_room_for_one(table->arena, table->block, table->blocks, sizeof *blocks);
    double *cells = blocks ? pl_alloc(table->arena, room, row_size) : NULL;
    if (!cells)
        return NULL;
    table->block = blocks;
    blocks[table->blocks] = (pl_row_block){table->rows, room, cells};
    return &blocks[table->blocks++];
}

double *pl_table_add_row(pl_table *table) {
    pl_row_block *last = table->blocks > 0 ? &table->block[table->blocks - 1] : NULL;
    if (!last || table->rows - last->first == last->room)
        last = add_block(table, last ? last->room : 0);
    return last ? last->cell + (table->rows++ - last->first) * table->width : NULL;
}

double *pl_table_row(const pl_table *table, size_t row) {
    const pl_row_block *block = table->block;
    for (size_t count = table->blocks; count > 1; count -= count / 2)
        block += block[count / 2].first <= row ? count / 2 : 0;
    return block->cell + (row - block->first) * table->width;
}

char *pl_table_reserve(pl_table *table, size_t length) {
    if (length >= table->spare_size) {
        table->store_size = next_block_size(table->store_size);
        size_t size = length < table->store_size ? table->store_size : length + 1;
        char *store = PL_NEW(table->arena, char, size);
        if (!store)
            return NULL;
        table->spare = store;
        table->spare_size = size;
    }
    table->spare += length + 1;
    table->spare_size -= length + 1;
    return table->spare - (length + 1);
}

const char *pl_table_copy(pl_table *table, const char *text, size_t length) {
    char *copy = pl_table_reserve(table, length);
    return copy && length > 0 ? memcpy(copy, text, length) : copy;
}

/* ---- Distinct texts. A slot holds a text's hash above its position from 1, so growing reads no text. ---- */

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state ^ state >> 32;
}

static uint64_t word_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static uint32_t hash_of(const char *text, size_t length) {
    uint64_t state = length, word = 0;
    if (length >= sizeof word) {
        /* The first, middle and last words cover most texts without a branch on the length. */
        size_t last = length - sizeof word;
        for (size_t at = sizeof word; length > 3 * sizeof word && at < last; at += sizeof word)
            state = mix(state, word_at(text + at));
        state = mix(mix(state, word_at(text)), word_at(text + last / 2));
        word = word_at(text + last);
    } else if (length >= sizeof(uint32_t)) {
        uint32_t head, tail;
        memcpy(&head, text, sizeof head);
        memcpy(&tail, text + length - sizeof tail, sizeof tail);
        word = (uint64_t)head << 32 | tail;
    } else if (length > 0) {
        word = (uint64_t)(uint8_t)text[0] << 8 | (uint64_t)(uint8_t)text[length / 2] << 16 |
               (uint64_t)(uint8_t)text[length - 1] << 24;
    }
    return (uint32_t)mix(mix(state, word), 0);
}

static bool grow_slots(pl_table *table) {
    size_t count = table->slots ? 2 * table->slots : FIRST_SLOTS;
    uint64_t *slots = table->texts < INT32_MAX ? PL_NEW(table->arena, uint64_t, count) : NULL;
    if (!slots)
        return false;
    for (size_t k = 0; k < table->slots; k++) {
        size_t at = table->slot[k] >> 32 & (count - 1);
        while (table->slot[k] && slots[at])
            at = (at + 1) & (count - 1);
        slots[at] |= table->slot[k];
    }
    table->slot = slots;
    table->slots = count;
    return true;
}

static bool holds(const pl_table *table, uint64_t slot, uint64_t hash, const char *text, size_t length) {
    const pl_text *known = &table->text[(uint32_t)slot - 1];
    return slot >> 32 == hash && known->length == length && memcmp(known->bytes, text, length) == 0;
}

bool pl_table_set_text(pl_table *table, double *cell, const char *text, size_t length) {
    if (2 * table->texts >= table->slots && !grow_slots(table))
        return false;
    uint64_t hash = hash_of(text, length);
    size_t at = hash & (table->slots - 1);
    while (table->slot[at] && !holds(table, table->slot[at], hash, text, length))
        at = (at + 1) & (table->slots - 1);
    if (!table->slot[at]) {
        pl_text *texts = pl_room_for_one(table->arena, table->text, table->texts, sizeof *texts);
        const char *copy = texts ? pl_table_copy(table, text, length) : NULL;
        if (!copy)
            return false;
        table->text = texts;
        texts[table->texts++] = (pl_text){copy, length};
        table->slot[at] = hash << 32 | table->texts;
    }
    uint64_t bits = PL_TEXT_MARK | ((uint32_t)table->slot[at] - 1);
    memcpy(cell, &bits, sizeof bits);
    return true;
}
