#include "io/scanner.h"
#include "plateau/decimal.h"

#include <math.h>
#include <string.h>

typedef struct {
    pl_scanner scanner;
    const pl_delimited_layout *layout;
    pl_delimited *result;
    size_t *run;     /* for each column, how many typed columns start there, not counting the last */
    bool *has_text;  /* for each column, or each row if transposed */
    double *pending; /* the row being read; it stays here if its record proves to be blank */
} reader;

typedef enum { RECORD_ROW, RECORD_BLANK, RECORD_COMMENT, RECORD_END } record_kind;

static bool is_word(const char *word, const char *text, size_t length) {
    return word && word[0] == text[0] && strlen(word) == length && memcmp(word, text, length) == 0;
}

static bool is_among(pl_words words, const char *text, size_t length) {
    for (size_t k = 0; k < words.count; k++)
        if (is_word(words.word[k], text, length))
            return true;
    return false;
}

/* ---- The first pass: numbers as numbers, and the rest as text ---- */

static pl_status store_text(reader *self, size_t line, const pl_text_cell *cell, double *place) {
    pl_status status = pl_scan_check_text(&self->scanner, line, cell);
    if (status == PL_OK && !pl_table_set_text(&self->result->table, place, cell->text, cell->length))
        return pl_out_of_memory(self->scanner.context);
    return status;
}

static pl_status store(reader *self, size_t line, size_t column, const pl_text_cell *cell) {
    const pl_delimited_layout *layout = self->layout;
    double *place = &self->pending[column], number;
    *place = NAN;
    if (cell->length == 0 || layout->role[column] == PL_CELLS_IGNORED)
        return PL_OK;
    if (layout->role[column] == PL_CELLS_TYPED) {
        if (is_among(layout->missing, cell->text, cell->length))
            return PL_OK;
        if (pl_decimal_read(cell->text, cell->length, layout->mark, &number)) {
            *place = number;
            return PL_OK;
        }
        self->has_text[layout->transposed ? self->result->table.rows - 1 : column] = true;
    }
    return store_text(self, line, cell, place);
}

static pl_status refuse_width(reader *self, size_t line, size_t count) {
    size_t wanted = self->layout->width;
    const char *advice = count > wanted ? "quote any cell that holds the delimiter"
                         : self->scanner.next == self->scanner.end && self->scanner.drained
                             ? "the file may be cut short; if this line is a footnote, give option 'rows'"
                             : "mend the line, or if the table ends above it, give option 'rows'";
    return pl_scan_fail(&self->scanner, line, "%zu cell%s where the header has %zu; %s", count, count == 1 ? "" : "s",
                        wanted, advice);
}

static bool is_dashes(const pl_text_cell *cell) {
    size_t count = 0;
    while (count < cell->length && cell->text[count] == '-')
        count++;
    return count > 0 && count == cell->length;
}

static pl_status read_record(reader *self, record_kind *kind) {
    const pl_delimited_layout *layout = self->layout;
    size_t line = self->scanner.line, count = 0, extent = 0, dashes = 0, others = 0;
    bool hash = false;
    for (pl_text_cell cell = {0}; !cell.last;) {
        size_t most = count < layout->width ? self->run[count] : 0;
        size_t numbers = most > 0 ? pl_scan_numbers(&self->scanner, layout->mark, most, self->pending + count) : 0;
        count += numbers;
        others += numbers;
        extent = numbers > 0 ? count : extent;
        pl_status status = pl_scan_cell(&self->scanner, &cell);
        if (status != PL_OK)
            return status;
        if (cell.absent)
            break;
        if (count == 0 && cell.length > 0) {
            hash = cell.text[0] == '#' && !cell.quoted;
            *kind = RECORD_END;
            if (is_word(layout->until, cell.text, cell.length))
                return PL_OK;
        }
        if (count < layout->width && (status = store(self, line, count, &cell)) != PL_OK)
            return status;
        dashes += is_dashes(&cell);
        others += cell.length > 0 && !is_dashes(&cell);
        count++;
        extent = cell.length > 0 ? count : extent;
    }
    bool fits = count >= layout->width && extent <= layout->width;
    *kind = others == 0 && dashes != 1 ? RECORD_BLANK : hash && count < layout->width ? RECORD_COMMENT : RECORD_ROW;
    return *kind == RECORD_ROW && !fits ? refuse_width(self, line, count) : PL_OK;
}

static pl_status add_row(reader *self) {
    pl_delimited *result = self->result;
    pl_arena *arena = result->table.arena;
    size_t rows = result->table.rows, most = self->layout->transposed ? PL_MOST_COLUMNS : PL_MOST_ROWS;
    if (rows > most)
        return pl_scan_fail(&self->scanner, self->scanner.line, "more than %zu rows; split the file", most);
    result->line = pl_room_for_one(arena, result->line, rows, sizeof *result->line);
    if (self->layout->transposed)
        self->has_text = pl_room_for_one(arena, self->has_text, rows, sizeof *self->has_text);
    self->pending = pl_table_add_row(&result->table);
    return arena->failed ? pl_out_of_memory(self->scanner.context) : PL_OK;
}

static pl_status read_rows(reader *self) {
    pl_delimited *result = self->result;
    record_kind kind = RECORD_BLANK;
    for (size_t rows = 0; rows < self->layout->most_rows && kind != RECORD_END;) {
        bool more;
        pl_status status = pl_scan_more(&self->scanner, &more);
        if (status != PL_OK)
            return status;
        if (!more && self->layout->until)
            return pl_scan_fail(&self->scanner, self->scanner.line - 1,
                                "the file stops before %s, so it is cut short; get it again", self->layout->until);
        if (!more) {
            result->unfinished = kind == RECORD_ROW && self->scanner.unfinished;
            break;
        }
        if (!self->pending && (status = add_row(self)) != PL_OK)
            return status;
        result->line[rows] = self->scanner.line;
        if ((status = read_record(self, &kind)) != PL_OK)
            return status;
        result->comments += kind == RECORD_COMMENT;
        if (kind == RECORD_ROW) {
            self->pending = NULL;
            rows++;
        }
    }
    result->table.rows -= self->pending != NULL;
    return PL_OK;
}

/* A gzip file's checksum comes last. */
static pl_status read_to_end(reader *self) {
    pl_status status = read_rows(self);
    for (bool more = true; status == PL_OK && more;) {
        self->scanner.next = self->scanner.end;
        status = pl_scan_more(&self->scanner, &more);
    }
    return status;
}

/* ---- Settling each variable's type ---- */

static void blank_codes(const pl_delimited_layout *layout, pl_table *table) {
    for (size_t k = 0; k < layout->code_count; k++)
        for (size_t i = 0; i < table->rows; i++)
            for (size_t j = 0; j < table->width; j++)
                table->row[i][j] = table->row[i][j] == layout->code[k] ? NAN : table->row[i][j];
}

/* NULL unless the cell is typed. */
static double *cell_of(const reader *self, size_t variable, size_t position) {
    size_t row = self->layout->transposed ? variable : position, column = variable + position - row;
    return self->layout->role[column] == PL_CELLS_TYPED ? &self->result->table.row[row][column] : NULL;
}

/* Blanks a variable's text if it is all gaps among numbers. Otherwise says whether there are numbers to respell. */
static bool mixes_types(const reader *self, size_t variable) {
    const pl_table *table = &self->result->table;
    size_t length = self->layout->transposed ? table->width : table->rows;
    bool numbers = false, words = false;
    for (size_t k = 0; k < length; k++) {
        const double *cell = cell_of(self, variable, k);
        const char *text = cell ? pl_table_text(table, *cell) : NULL;
        numbers |= cell && !isnan(*cell);
        words = words || (text && !is_among(self->layout->gaps, text, strlen(text)));
    }
    for (size_t k = 0; !words && (numbers || self->layout->transposed) && k < length; k++) {
        double *cell = cell_of(self, variable, k);
        if (cell && isnan(*cell))
            *cell = NAN;
    }
    return numbers && words;
}

/* ---- The second pass: the numbers of mixed variables, as they were typed ---- */

static pl_status respell_record(reader *self, double *row, bool whole_row) {
    const pl_delimited_layout *layout = self->layout;
    size_t line = self->scanner.line, column = 0;
    pl_status status = PL_OK;
    for (pl_text_cell cell = {0}; status == PL_OK && !cell.last; column++) {
        status = pl_scan_cell(&self->scanner, &cell);
        if (status == PL_OK && row && column < layout->width && !isnan(row[column]) &&
            (layout->transposed ? whole_row : self->has_text[column]))
            status = store_text(self, line, &cell, &row[column]);
    }
    return status;
}

static pl_status respell(reader *self) {
    const pl_delimited *result = self->result;
    pl_status status = PL_OK;
    for (size_t i = 0; status == PL_OK && i < result->table.rows;) {
        if (self->scanner.line > result->line[i])
            return pl_scan_fail(&self->scanner, result->line[i], "the file changed while it was read");
        bool is_row = self->scanner.line == result->line[i];
        status =
            respell_record(self, is_row ? result->table.row[i] : NULL, self->layout->transposed && self->has_text[i]);
        i += is_row;
    }
    return status;
}

static pl_status run_pass(pl_context *context, const pl_source *source, reader *self, pl_status (*pass)(reader *)) {
    pl_status status = pl_scanner_open(context, source, &self->layout->dialect, &self->scanner);
    if (status == PL_OK)
        status = pass(self);
    pl_scanner_close(&self->scanner);
    return status;
}

pl_status pl_delimited_read(pl_context *context, pl_arena *arena, const pl_source *source,
                            const pl_delimited_layout *layout, pl_delimited *result) {
    *result = (pl_delimited){.table = {.arena = arena, .width = layout->width}};
    reader self = {.layout = layout, .result = result, .run = PL_NEW(arena, size_t, layout->width)};
    self.has_text = layout->transposed ? NULL : PL_NEW(arena, bool, layout->width);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = layout->width - 1; j-- > 0;)
        self.run[j] = layout->role[j] == PL_CELLS_TYPED ? self.run[j + 1] + 1 : 0;
    pl_status status = run_pass(context, source, &self, read_to_end);
    if (status != PL_OK)
        return status;
    blank_codes(layout, &result->table);
    bool mixed = false;
    for (size_t v = 0; v < (layout->transposed ? result->table.rows : layout->width); v++) {
        self.has_text[v] = self.has_text[v] && mixes_types(&self, v);
        mixed |= self.has_text[v];
    }
    return mixed ? run_pass(context, source, &self, respell) : PL_OK;
}
