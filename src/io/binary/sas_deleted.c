/* A page has a header, then pointers to subheaders, then whole rows. Compressed rows are subheaders. */
#include "io/binary/sas_deleted.h"

#include <stdint.h>
#include <string.h>

enum { WIDE_AT = 32, PADDED_AT = 35, ORDER_AT = 37, SIZES_AT = 196, YES = 0x33 };
enum { PAGE_HAS_DELETED = 0x80, PAGE_KIND = 0xF00, PAGE_ROWS = 0x100, PAGE_MIXED = 0x200, PAGE_INDEX = 0x9000 };
enum { POINTS_TO_PLAIN = 0, POINTS_TO_NOTHING = 1, POINTS_TO_DELETED = 5 };
enum { ROW_LENGTH_WORD = 5, ROW_COUNT_WORD, DELETED_COUNT_WORD }; /* of the subheader on rows */

typedef struct {
    bool little_endian;
    size_t word, first_page, page_size, page_header;
    unsigned char *bytes, *on_rows;
} sas_file;

typedef struct {
    unsigned char *bytes, *pointers;
    size_t type, subheaders, rows;
} page;

static size_t number_at(const sas_file *file, const unsigned char *at, size_t size) {
    uint64_t number = 0;
    for (size_t k = 0; k < size; k++)
        number = number << 8 | at[file->little_endian ? size - 1 - k : k];
    return (size_t)number;
}

static size_t row_word(const sas_file *file, size_t position) {
    return number_at(file, file->on_rows + position * file->word, file->word);
}

static page page_at(const sas_file *file, size_t start) {
    page found = {.bytes = file->bytes + start, .pointers = file->bytes + start + file->page_header};
    found.type = number_at(file, found.pointers - 8, 2);
    size_t blocks = number_at(file, found.pointers - 6, 2), subheaders = number_at(file, found.pointers - 4, 2);
    size_t kind = found.type & PAGE_KIND;
    if (kind == PAGE_ROWS)
        found.rows = blocks;
    else if (!(found.type & PAGE_INDEX) && file->page_header + 3 * file->word * subheaders <= file->page_size)
        found.subheaders = subheaders;
    if (kind == PAGE_MIXED && blocks > subheaders)
        found.rows = blocks - subheaders;
    return found;
}

/* Hides a page's deleted subheaders and counts them. Also looks for the subheader on rows. */
static size_t hide_subheaders(sas_file *file, const page *at) {
    size_t hidden = 0, word = file->word;
    for (size_t k = 0; k < at->subheaders; k++) {
        unsigned char *pointer = at->pointers + 3 * word * k, *target = pointer + 2 * word;
        size_t offset = number_at(file, pointer, word), length = number_at(file, pointer + word, word);
        bool fits = offset < file->page_size && length <= file->page_size - offset;
        if (!file->on_rows && *target == POINTS_TO_PLAIN && fits && length > (DELETED_COUNT_WORD + 1) * word &&
            memmem(at->bytes + offset, word, "\xF7\xF7\xF7\xF7", 4))
            file->on_rows = at->bytes + offset;
        hidden += *target == POINTS_TO_DELETED;
        *target = *target == POINTS_TO_DELETED ? POINTS_TO_NOTHING : *target;
    }
    return hidden;
}

/* A bit for each row follows the rows and the page's free space. Returns how many are set. */
static size_t mark_rows(const sas_file *file, const page *at, bool *marked) {
    size_t length = row_word(file, ROW_LENGTH_WORD), count = 0;
    if (!(at->type & PAGE_HAS_DELETED) || length > file->page_size)
        return 0;
    size_t first_row = (file->page_header + 3 * file->word * at->subheaders + 7) / 8 * 8;
    size_t free_space = number_at(file, at->bytes + 3 * file->word, file->word);
    size_t bits = first_row + at->rows * length + free_space;
    if (free_space > file->page_size || bits + (at->rows + 7) / 8 > file->page_size)
        return 0;
    for (size_t i = 0; i < at->rows; i++)
        count += marked[i] = at->bytes[bits + i / 8] >> (7 - i % 8) & 1;
    return count;
}

bool pl_sas_find_deleted(pl_arena *arena, char *bytes, size_t size, pl_sas_deleted *deleted) {
    *deleted = (pl_sas_deleted){0};
    if (size < SIZES_AT + 12)
        return true;
    sas_file file = {.bytes = (unsigned char *)bytes, .little_endian = bytes[ORDER_AT] == 1};
    file.word = bytes[WIDE_AT] == YES ? 8 : 4;
    file.page_header = 4 * file.word + 8;
    const unsigned char *sizes = file.bytes + SIZES_AT + (bytes[PADDED_AT] == YES ? 4 : 0);
    file.first_page = number_at(&file, sizes, 4);
    file.page_size = number_at(&file, sizes + 4, 4);
    size_t hidden = 0, marks = 0;
    for (size_t start = file.first_page; file.page_size > file.page_header && start + file.page_size <= size;
         start += file.page_size) {
        page at = page_at(&file, start);
        hidden += hide_subheaders(&file, &at);
        deleted->rows += at.rows;
    }
    deleted->count = file.on_rows ? row_word(&file, DELETED_COUNT_WORD) : 0;
    if (deleted->count == 0 || hidden > 0) {
        size_t left = hidden > 0 && file.on_rows ? row_word(&file, ROW_COUNT_WORD) - hidden : 0;
        for (size_t k = 0; hidden > 0 && file.on_rows && k < file.word; k++)
            file.on_rows[ROW_COUNT_WORD * file.word + (file.little_endian ? k : file.word - 1 - k)] =
                (unsigned char)((uint64_t)left >> 8 * k);
        return hidden == deleted->count;
    }
    if (deleted->rows != row_word(&file, ROW_COUNT_WORD) || deleted->rows > size ||
        !(deleted->marked = PL_NEW(arena, bool, deleted->rows)))
        return false;
    for (size_t start = file.first_page, row = 0; start + file.page_size <= size; start += file.page_size) {
        page at = page_at(&file, start);
        if (at.rows > deleted->rows - row)
            return false;
        marks += mark_rows(&file, &at, deleted->marked + row);
        row += at.rows;
    }
    return marks == deleted->count;
}
