#include "io/delimited/cells.h"

#include <math.h>

typedef struct {
    pl_cell_reader cells; /* its row stays pending if the record proves to be blank */
    pl_scanner *scanner;
    const pl_delimited_layout *layout;
    pl_delimited *result;
    uint64_t *seen; /* for each variable, a bit for each kind of cell */
} reader;

typedef enum { RECORD_ROW, RECORD_BLANK, RECORD_COMMENT, RECORD_END } record_kind;

#define BIT(kind) (UINT64_C(1) << (kind))

/* ---- The first pass: numbers and ISO dates as such, and the rest as text ---- */

static pl_status refuse_width(reader *self, size_t line, size_t count) {
    size_t wanted = self->layout->width;
    const char *advice = count > wanted ? "quote any cell that holds the delimiter"
                         : self->scanner->next == self->scanner->end && self->scanner->drained
                             ? "the file may be cut short; if this line is a footnote, give option 'rows'"
                             : "mend the line, or if the table ends above it, give option 'rows'";
    return pl_scan_fail(self->scanner, line, "%zu cell%s where the header has %zu; %s", count, count == 1 ? "" : "s",
                        wanted, advice);
}

static bool is_word(const char *word, const pl_text_cell *cell) {
    return word && strlen(word) == cell->length && memcmp(word, cell->text, cell->length) == 0;
}

static bool is_dashes(const pl_text_cell *cell) {
    size_t count = 0;
    while (count < cell->length && cell->text[count] == '-')
        count++;
    return count > 0 && count == cell->length;
}

static pl_status read_record(reader *self, record_kind *kind) {
    size_t line = self->scanner->line, width = self->layout->width, dashes = 0;
    bool hash = false, overflows = false;
    pl_plain_cells done = {0};
    while (!done.ended) {
        pl_status status = done.count < width ? pl_cells_store_plain(&self->cells, &done) : PL_OK;
        pl_text_cell cell = {.absent = true};
        if (status != PL_OK || (!done.ended && (status = pl_scan_cell(self->scanner, &cell)) != PL_OK))
            return status;
        if (cell.absent)
            break;
        if (done.count == 0 && cell.length > 0) {
            hash = cell.text[0] == '#' && !cell.quoted;
            *kind = RECORD_END;
            if (is_word(self->layout->until, &cell))
                return PL_OK;
        }
        if (done.count < width && (status = pl_cells_store(&self->cells, line, done.count, &cell)) != PL_OK)
            return status;
        dashes += is_dashes(&cell);
        overflows |= done.count++ >= width && cell.length > 0;
        done.filled += cell.length > 0 && !is_dashes(&cell);
        done.ended = cell.last;
    }
    *kind = done.filled == 0 && dashes != 1 ? RECORD_BLANK : hash && done.count < width ? RECORD_COMMENT : RECORD_ROW;
    return *kind == RECORD_ROW && (done.count < width || overflows) ? refuse_width(self, line, done.count) : PL_OK;
}

static pl_status add_row(reader *self) {
    pl_table *table = &self->result->table;
    size_t most = self->layout->transposed ? PL_MOST_COLUMNS : PL_MOST_ROWS;
    if (table->rows > most)
        return pl_scan_fail(self->scanner, self->scanner->line, "more than %zu rows; split the file", most);
    if (self->layout->transposed)
        self->seen = pl_room_for_one(table->arena, self->seen, table->rows, sizeof *self->seen);
    self->cells.row = self->seen ? pl_table_add_row(table) : NULL;
    return self->cells.row ? PL_OK : pl_out_of_memory(self->scanner->context);
}

/* The line on which a row starts, given the last jump at or before it. */
static size_t line_of(const pl_line_jump *jump, size_t row) {
    return jump->line + (row - jump->row);
}

static pl_status keep_row(reader *self, size_t row, size_t line) {
    const unsigned char *kind = self->cells.kind;
    const pl_cell_role *role = self->layout->role;
    size_t width = self->layout->width;
    uint64_t *seen = self->seen, all = 0;
    if (self->layout->transposed) {
        for (size_t j = 0; j < width; j++)
            all |= (uint64_t)(role[j] == PL_CELLS_TYPED) << kind[j];
        seen[row] = all;
    } else {
        for (size_t j = 0; j < width; j++)
            seen[j] |= BIT(kind[j]);
    }
    self->cells.row = NULL;
    pl_delimited *result = self->result;
    if (row > 0 && line == line_of(&result->jump[result->jumps - 1], row))
        return PL_OK;
    if (!(result->jump = pl_room_for_one(result->table.arena, result->jump, result->jumps, sizeof *result->jump)))
        return pl_out_of_memory(self->scanner->context);
    result->jump[result->jumps++] = (pl_line_jump){row, line};
    return PL_OK;
}

static pl_status read_rows(reader *self) {
    pl_delimited *result = self->result;
    record_kind kind = RECORD_BLANK;
    for (size_t rows = 0; rows < self->layout->most_rows && kind != RECORD_END;) {
        bool more;
        pl_status status = pl_scan_more(self->scanner, &more);
        if (status != PL_OK)
            return status;
        size_t line = self->scanner->line;
        if (!more && self->layout->until)
            return pl_scan_fail(self->scanner, line - 1, "the file stops before %s, so it is cut short; get it again",
                                self->layout->until);
        if (!more) {
            result->unfinished = kind == RECORD_ROW && self->scanner->unfinished;
            break;
        }
        if ((!self->cells.row && (status = add_row(self)) != PL_OK) || (status = read_record(self, &kind)) != PL_OK)
            return status;
        result->comments += kind == RECORD_COMMENT;
        if (kind == RECORD_ROW && (status = keep_row(self, rows++, line)) != PL_OK)
            return status;
    }
    result->table.rows -= self->cells.row != NULL;
    return PL_OK;
}

/* A gzip file's checksum comes last. */
static pl_status read_to_end(reader *self) {
    pl_status status = read_rows(self);
    for (bool more = true; status == PL_OK && more;) {
        self->scanner->next = self->scanner->end;
        status = pl_scan_more(self->scanner, &more);
    }
    return status;
}

/* ---- Settling each variable's type ---- */

static const uint64_t NUMBERS = BIT(CELL_DATE) - 1, MEASURES = BIT(CELL_DATE + 1) - 1;

static pl_type type_of(uint64_t seen, bool transposed) {
    bool only_gaps = seen & BIT(CELL_GAP) && !(seen & MEASURES) && !transposed;
    if (seen & (BIT(CELL_WORD) | BIT(CELL_GUARDED)) || (seen & NUMBERS && seen & BIT(CELL_DATE)) || only_gaps)
        return PL_TYPE_TEXT;
    return seen & BIT(CELL_DATE) ? PL_TYPE_DATE : PL_TYPE_NUMBER;
}

static unsigned char typing_of(uint64_t seen) {
    uint64_t padded = (seen & NUMBERS) >> CELL_PADDED, decimals = (seen & (BIT(CELL_PADDED) - 1)) | padded;
    uint64_t fewest = decimals & -decimals;
    return (padded ? PL_PADDED : 0) | (padded > fewest ? PL_UNEVEN : 0) | (seen & BIT(CELL_GUARDED) ? PL_GUARDED : 0);
}

/* Leaves `seen` zero but for the variables that need the second pass, and says whether there are any. */
static bool settle_types(reader *self, size_t variables) {
    pl_delimited *result = self->result;
    bool transposed = self->layout->transposed, mixed = false;
    for (size_t v = 0; v < variables; v++) {
        result->type[v] = type_of(self->seen[v], transposed);
        result->typing[v] = typing_of(self->seen[v]);
        bool has_gaps = result->type[v] != PL_TYPE_TEXT && self->seen[v] & BIT(CELL_GAP);
        for (size_t k = 0; has_gaps && k < (transposed ? result->table.width : result->table.rows); k++) {
            double *cell = &pl_table_row(&result->table, transposed ? v : k)[transposed ? k : v];
            *cell = isnan(*cell) && (!transposed || self->layout->role[k] == PL_CELLS_TYPED) ? NAN : *cell;
        }
        self->seen[v] &= result->type[v] == PL_TYPE_TEXT ? MEASURES : 0;
        mixed |= self->seen[v] != 0;
    }
    return mixed;
}

/* ---- The second pass: the numbers and dates of mixed variables, as they were typed ---- */

static pl_status respell_record(reader *self, size_t row, bool is_row) {
    size_t line = self->scanner->line, column = 0;
    self->cells.row = pl_table_row(&self->result->table, row);
    pl_status status = PL_OK;
    for (pl_text_cell cell = {0}; status == PL_OK && !cell.last; column++) {
        status = pl_scan_cell(self->scanner, &cell);
        if (status == PL_OK && is_row && column < self->layout->width &&
            self->seen[self->layout->transposed ? row : column] && !isnan(self->cells.row[column]))
            status = pl_cells_store_text(&self->cells, line, column, &cell);
    }
    return status;
}

static pl_status respell(reader *self) {
    const pl_delimited *result = self->result;
    const pl_line_jump *jump = result->jump;
    pl_status status = PL_OK;
    for (size_t i = 0; status == PL_OK && i < result->table.rows;) {
        jump += jump + 1 < result->jump + result->jumps && jump[1].row == i;
        if (self->scanner->line > line_of(jump, i))
            return pl_scan_fail(self->scanner, line_of(jump, i), "the file changed while it was read");
        bool is_row = self->scanner->line == line_of(jump, i);
        status = respell_record(self, i, is_row);
        i += is_row;
    }
    return status;
}

static pl_status run_pass(pl_context *context, const pl_source *source, reader *self, pl_status (*pass)(reader *)) {
    pl_status status = pl_scanner_open(context, source, &self->layout->dialect, self->scanner);
    if (status == PL_OK)
        status = pass(self);
    pl_scanner_close(self->scanner);
    return status;
}

pl_status pl_delimited_read(pl_context *context, pl_arena *arena, const pl_source *source,
                            const pl_delimited_layout *layout, pl_delimited *result) {
    *result = (pl_delimited){.table = {.arena = arena, .width = layout->width}};
    reader self = {.scanner = &self.cells.scanner, .layout = layout, .result = result};
    if (!layout->transposed && !(self.seen = PL_NEW(arena, uint64_t, layout->width)))
        return pl_out_of_memory(context);
    pl_status status = pl_cells_start(context, layout, &result->table, &self.cells);
    if (status != PL_OK || (status = run_pass(context, source, &self, read_to_end)) != PL_OK)
        return status;
    size_t variables = layout->transposed ? result->table.rows : layout->width;
    result->type = PL_NEW(arena, pl_type, variables);
    result->typing = PL_NEW(arena, unsigned char, variables);
    if (arena->failed)
        return pl_out_of_memory(context);
    return settle_types(&self, variables) ? run_pass(context, source, &self, respell) : PL_OK;
}
