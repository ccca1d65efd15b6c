/* The cells of a file, row by row, as the readers collect them. A cell is a number, missing (NaN) or text. */
#ifndef PLATEAU_TABLE_H
#define PLATEAU_TABLE_H

#include "plateau/arena.h"

/* Every reader refuses input beyond these. */
enum {
    PL_LONGEST_CELL = 1 << 20, /* bytes */
    PL_MOST_COLUMNS = 5000000,
    PL_MOST_ROWS = 100000000,
    PL_MOST_EXPANSION = 250, /* of compressed data that unpack to more than PL_FREE_EXPANSION bytes */
    PL_FREE_EXPANSION = 1 << 25
};

typedef struct {
    size_t count;
    const char *const *word;
} pl_words;

/* Start from {.arena = arena, .width = width}. */
typedef struct {
    pl_arena *arena;
    size_t width, rows;
    double **row;

    /* The rest is private. */
    const char **text;
    size_t texts;
    char *spare;
    size_t spare_size, block_size;
} pl_table;

/* Adds a row of zeros and returns it, or NULL if there is no memory. */
double *pl_table_add_row(pl_table *table);

/* A copy of the text, with a zero after it, that lasts as long as the table. NULL if there is no memory. */
const char *pl_table_copy(pl_table *table, const char *text, size_t length);

/* Makes a cell hold a copy of the text. Returns false if there is no memory. */
bool pl_table_set_text(pl_table *table, double *cell, const char *text, size_t length);

/* A cell's text, or NULL if it is a number or missing. A text cell is a NaN that carries the text's position. */
const char *pl_table_text(const pl_table *table, double cell);

/* An array that holds `count` items, with room for one more: the same one, or a larger copy. Start from NULL, and add
 * one item after each call. Returns NULL if there is no memory. */
void *pl_room_for_one(pl_arena *arena, void *items, size_t count, size_t size);

/* Whether so many bytes may come out of a compressed file of this size. */
static inline bool pl_may_expand(size_t packed, size_t unpacked) {
    return unpacked <= PL_FREE_EXPANSION || unpacked / PL_MOST_EXPANSION <= packed;
}

#endif
