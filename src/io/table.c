#include "plateau/table.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { FIRST_ITEMS = 16, FIRST_BLOCK = 1 << 14, LARGEST_BLOCK = 1 << 25 };

/* A quiet NaN that no arithmetic produces; the low bits are free for a position. */
static const uint64_t TEXT_MARK = UINT64_C(0x7FFD) << 48;

void *pl_room_for_one(pl_arena *arena, void *items, size_t count, size_t size) {
    bool full = count >= FIRST_ITEMS && (count & (count - 1)) == 0;
    if (items && !full)
        return items;
    void *larger = pl_alloc(arena, full ? 2 * count : FIRST_ITEMS, size);
    if (larger && items)
        memcpy(larger, items, count * size);
    return larger;
}

/* Rows and texts are cut from blocks that grow with the table. */
static void *take(pl_table *table, size_t size) {
    size = (size + sizeof(double)) / sizeof(double) * sizeof(double);
    if (size > table->spare_size) {
        if (table->block_size < LARGEST_BLOCK)
            table->block_size = table->block_size ? 4 * table->block_size : FIRST_BLOCK;
        size_t wanted = size > table->block_size ? size : table->block_size;
        char *block = PL_NEW(table->arena, char, wanted);
        if (!block)
            return NULL;
        table->spare = block;
        table->spare_size = wanted;
    }
    table->spare += size;
    table->spare_size -= size;
    return table->spare - size;
}

double *pl_table_add_row(pl_table *table) {
    double **rows = pl_room_for_one(table->arena, table->row, table->rows, sizeof *rows);
    double *row = rows ? take(table, table->width * sizeof *row) : NULL;
    if (row) {
        table->row = rows;
        table->row[table->rows++] = row;
    }
    return row;
}

const char *pl_table_copy(pl_table *table, const char *text, size_t length) {
    char *copy = take(table, length); /* which leaves a zero after it */
    return copy && length > 0 ? memcpy(copy, text, length) : copy;
}

bool pl_table_set_text(pl_table *table, double *cell, const char *text, size_t length) {
    const char **texts = pl_room_for_one(table->arena, table->text, table->texts, sizeof *texts);
    const char *copy = texts ? pl_table_copy(table, text, length) : NULL;
    if (!copy)
        return false;
    uint64_t bits = TEXT_MARK | table->texts;
    memcpy(cell, &bits, sizeof bits);
    table->text = texts;
    table->text[table->texts++] = copy;
    return true;
}

const char *pl_table_text(const pl_table *table, double cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return (bits ^ TEXT_MARK) < table->texts ? table->text[bits ^ TEXT_MARK] : NULL;
}
