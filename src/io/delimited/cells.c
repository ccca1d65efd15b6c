#include "io/delimited/cells.h"

#include "io/digits.h"
#include "plateau/calendar.h"
#include "plateau/decimal.h"

static bool add_words(pl_table *table, pl_words words) {
    double cell;
    for (size_t k = 0; k < words.count; k++)
        if (!pl_table_set_text(table, &cell, words.word[k], strlen(words.word[k])))
            return false;
    return true;
}

pl_status pl_cells_start(pl_context *context, const pl_delimited_layout *layout, pl_table *table,
                         pl_cell_reader *reader) {
    *reader = (pl_cell_reader){.layout = layout, .table = table, .reads_dates = true};
    reader->kind = PL_NEW(table->arena, unsigned char, layout->width);
    bool added = add_words(table, layout->missing);
    reader->missing_texts = table->texts.count;
    added = added && add_words(table, layout->gaps);
    reader->gap_texts = table->texts.count;
    double days;
    for (size_t k = 0; k < reader->missing_texts; k++) /* 1900-01-01 may be said to mean missing */
        reader->reads_dates &= !pl_date_read_iso(table->texts.text[k].bytes, table->texts.text[k].length, &days);
    return added && reader->kind ? PL_OK : pl_out_of_memory(context);
}

PL_INLINE void store_missing(pl_cell_reader *self, size_t column) {
    self->row[column] = NAN;
    self->kind[column] = CELL_MISSING;
}

PL_INLINE unsigned char kind_of_number(int decimals, char last) {
    return (unsigned char)(decimals < 0 ? CELL_EXPONENT : decimals + CELL_PADDED * ((decimals > 0) & (last == '0')));
}

PL_INLINE bool is_code(const pl_delimited_layout *layout, double number) {
    for (size_t k = 0; k < layout->code_count; k++)
        if (number == layout->code[k])
            return true;
    return false;
}

static int count_decimals(const pl_text_cell *cell, char mark) {
    size_t count = 0;
    while (count < cell->length && is_digit(cell->text[cell->length - 1 - count]))
        count++;
    if (count == cell->length || (count + 1 == cell->length && *cell->text == '-'))
        return 0;
    return cell->text[cell->length - 1 - count] == mark && count < CELL_EXPONENT ? (int)count : -1;
}

/* Returns false unless the cell is a date or a number. */
PL_INLINE bool store_measure(pl_cell_reader *self, size_t column, const pl_text_cell *cell) {
    char first = *cell->text, mark = self->layout->mark;
    if ((first > '9') & !(((first | 0x20) == 'i') & ((cell->length == 3) | (cell->length == 8)))) /* Inf, Infinity */
        return false;
    if (self->reads_dates && pl_date_read_iso(cell->text, cell->length, &self->row[column])) {
        self->kind[column] = CELL_DATE;
        return true;
    }
    if (!pl_decimal_read(cell->text, cell->length, mark, &self->row[column]))
        return false;
    self->kind[column] = kind_of_number(count_decimals(cell, mark), cell->text[cell->length - 1]);
    if (is_code(self->layout, self->row[column]))
        store_missing(self, column);
    return true;
}

pl_status pl_cells_store_text(pl_cell_reader *reader, size_t line, size_t column, const pl_text_cell *cell) {
    size_t known = reader->table->texts.count;
    if (!pl_table_set_text(reader->table, &reader->row[column], cell->text, cell->length))
        return pl_out_of_memory(reader->scanner.context);
    return reader->table->texts.count > known ? pl_scan_check_text(&reader->scanner, line, cell) : PL_OK;
}

PL_INLINE pl_status store(pl_cell_reader *reader, size_t line, size_t column, const pl_text_cell *cell) {
    pl_cell_role role = reader->layout->role[column];
    if (cell->length == 0 || role == PL_CELLS_IGNORED) {
        store_missing(reader, column);
        return PL_OK;
    }
    if (role == PL_CELLS_TYPED && store_measure(reader, column, cell))
        return PL_OK;
    pl_status status = pl_cells_store_text(reader, line, column, cell);
    uint64_t position = role == PL_CELLS_TYPED ? pl_text_position(reader->row[column]) : UINT64_MAX;
    bool guarded = *cell->text == '\'' || *cell->text == '=';
    reader->kind[column] = position < reader->gap_texts ? CELL_GAP : guarded ? CELL_GUARDED : CELL_WORD;
    if (position < reader->missing_texts)
        store_missing(reader, column);
    return status;
}

pl_status pl_cells_store(pl_cell_reader *reader, size_t line, size_t column, const pl_text_cell *cell) {
    return store(reader, line, column, cell);
}

/* ---- The fast way ---- */

enum { BLOCK = 64 };

/* A bit for each byte of the block that ends a cell. */
PL_INLINE uint64_t find_endings(const char *block, char delimiter) {
    uint64_t found = 0;
#ifdef __SSE2__
    for (int k = 0; k < BLOCK; k += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + k));
        __m128i line_ends = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r'));
        found |= (uint64_t)_mm_movemask_epi8(line_ends | _mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter))) << k;
    }
#else
    for (int k = 0; k < BLOCK; k++)
        found |= (uint64_t)(block[k] == delimiter || block[k] == '\n' || block[k] == '\r') << k;
#endif
    return found;
}

/* Whether the bytes between two endings are a cell as they stand, or within one pair of quotes. */
PL_INLINE bool is_plain(const pl_dialect *dialect, const char *start, const char *end, pl_text_cell *cell) {
    if (*start == '"' && !dialect->plain_quotes) {
        const char *closing = ++start;
        while (closing < end && *closing != '"')
            closing++;
        if (closing != --end)
            return false;
    }
    *cell = (pl_text_cell){.text = start, .length = (size_t)(end - start)};
    if (dialect->delimiter == ' ' || start == end)
        return dialect->delimiter != ' ';
    unsigned char first = (unsigned char)*start, last = (unsigned char)end[-1];
    return first > '#' && first != '-' && first != 0xC2 && last > ' ' && last != 0xA0; /* C2 A0 is a no-break space */
}

/* A guess from the cell above, which only saves time. */
PL_INLINE bool may_be_number(unsigned char above) {
    return above != CELL_WORD && above != CELL_DATE;
}

/* Finding the endings first lets the processor work on several cells at once. */
PL_VECTORIZED pl_status pl_cells_store_plain(pl_cell_reader *reader, pl_plain_cells *done) {
    pl_scanner *scanner = &reader->scanner;
    const pl_delimited_layout layout = *reader->layout;
    double *row = reader->row;
    unsigned char *kind = reader->kind;
    char *at = scanner->next, *limit = scanner->end;
    size_t column = done->count, blanks = 0;
    char mark = (char)(layout.mark ? layout.mark : '\n'); /* which no cell holds */
    pl_status status = PL_OK;
    for (char *block = at; limit - block > BLOCK + DIGITS_REACH; block += BLOCK) {
        for (uint64_t found = find_endings(block, layout.dialect.delimiter); found; found &= found - 1) {
            char *end = block + __builtin_ctzll(found);
            bool last = column + 1 == layout.width;
            if (last == (*end == layout.dialect.delimiter))
                goto stop;
            int decimals;
            double number;
            pl_text_cell cell;
            if (layout.role[column] == PL_CELLS_TYPED && may_be_number(kind[column]) &&
                (read_short(at, end, mark, &number, &decimals) ||
                 read_digits(at, layout.mark, &number, &decimals) == end) &&
                !is_code(&layout, number)) {
                row[column] = number;
                kind[column] = kind_of_number(decimals, end[-1]);
            } else if (is_plain(&layout.dialect, at, end, &cell) &&
                       (status = store(reader, scanner->line, column, &cell)) == PL_OK) {
                blanks += cell.length == 0;
            } else {
                goto stop;
            }
            at = end + 1;
            column++;
            if (last) {
                done->ended = pl_scan_ending(scanner, end);
                at = scanner->next;
                goto stop;
            }
        }
    }
stop:
    scanner->next = at;
    done->filled += column - done->count - blanks;
    done->count = column;
    return status;
}
