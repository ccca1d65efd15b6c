#include "plateau/table.h"

enum { FIRST_ITEMS = 16, FIRST_BLOCK = 1 << 14, LARGEST_BLOCK = 1 << 25 };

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

bool pl_table_set_text(pl_table *table, double *cell, const char *text, size_t length) {
    size_t known = table->texts.count;
    uint32_t number = pl_text_set_add(table->arena, &table->texts, (pl_text){text, length});
    if (number == 0)
        return false;
    if (number > known) {
        const char *copy = pl_table_copy(table, text, length);
        table->texts.text[known] = copy ? (pl_text){copy, length} : (pl_text){"", 0};
        if (!copy)
            return false;
    }
    uint64_t bits = PL_TEXT_MARK | (number - 1);
    memcpy(cell, &bits, sizeof bits);
    return true;
}
