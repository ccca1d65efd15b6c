/* The cells of a file, row by row, as the readers collect them. A cell is a number, missing (NaN) or text. */
#ifndef PLATEAU_TABLE_H
#define PLATEAU_TABLE_H

#include "plateau/texts.h"

#include <stdint.h>
#include <string.h>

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

typedef enum { PL_TYPE_NUMBER, PL_TYPE_TEXT, PL_TYPE_DATE } pl_type;

/* Rows that lie one after another. */
typedef struct {
    size_t first, room;
    double *cell;
} pl_row_block;

/* Start from {.arena = arena, .width = width}. */
typedef struct {
    pl_arena *arena;
    size_t width, rows;
    size_t blocks;
    pl_row_block *block;
    pl_text_set texts; /* each has a zero after it */

    /* The rest is private. */
    char *spare;
    size_t spare_size, store_size;
} pl_table;

/* Adds a row and returns it, or NULL if there is no memory. Lowering `rows` by one takes it back. */
double *pl_table_add_row(pl_table *table);

double *pl_table_row(const pl_table *table, size_t row);

/* Zeroed room for a text and its end, which lasts as long as the table. NULL if there is no memory. */
char *pl_table_reserve(pl_table *table, size_t length);

/* The same, with a copy of the text. */
const char *pl_table_copy(pl_table *table, const char *text, size_t length);

/* Makes a cell hold the text, which is stored only if it is new. Returns false if there is no memory. */
bool pl_table_set_text(pl_table *table, double *cell, const char *text, size_t length);

/* A text cell is a quiet NaN that no arithmetic produces, with the text's position in its low bits. */
#define PL_TEXT_MARK (UINT64_C(0x7FFD) << 48)

/* The position of a cell's text. It is at least the count of texts if the cell is a number or missing. */
static inline uint64_t pl_text_position(double cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits ^ PL_TEXT_MARK;
}

/* Stata's missing values .a to .z are NaNs that carry their letter, so that saving can write them again. */
#define PL_LETTER_MARK (UINT64_C(0x7FF8) << 48)

static inline double pl_lettered_missing(char letter) {
    uint64_t bits = PL_LETTER_MARK | (unsigned char)letter;
    double cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

/* The letter of such a value, or 0 for any other. */
static inline char pl_missing_letter(double cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return (char)((bits ^ PL_LETTER_MARK) - 'a' < 26 ? bits & 0x7F : 0);
}

/* An array that holds `count` items, with room for one more: the same one, or a larger copy. Start from NULL, and add
 * one item after each call. Returns NULL if there is no memory. */
void *pl_room_for_one(pl_arena *arena, void *items, size_t count, size_t size);

/* Whether so many bytes may come out of a compressed file of this size. */
static inline bool pl_may_expand(size_t packed, size_t unpacked) {
    return unpacked <= PL_FREE_EXPANSION || unpacked / PL_MOST_EXPANSION <= packed;
}

#endif
