#include "io/binary/xml_part.h"
#include "plateau/calendar.h"
#include "plateau/decimal.h"
#include "plateau/workbook.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_ROW = 1048576, LAST_COLUMN = 16384 };

typedef struct {
    uint32_t row, column; /* from 1 */
    const char *field;    /* as it will be written */
} cell;

typedef struct {
    pl_context *context;
    const char *path;
    const pl_sheet *sheet;
    pl_table store;
    const char **strings;
    cell *cells;
    size_t string_count, cell_count, merged;

    /* The cell or shared string being read. */
    unsigned long row, column, style;
    char type[16];
    bool listening, phonetic, has_formula, has_value;
    char *value;
    size_t length;
} reader;

static pl_status refuse(const reader *self, const char *cause) {
    char letters[4] = {0}, *start = letters + 3;
    for (unsigned long rest = self->column; rest > 0 && start > letters; rest = (rest - 1) / 26)
        *--start = (char)('A' + (rest - 1) % 26);
    return pl_fail(self->context, PL_BAD_INPUT, "%s, cell %s%lu: %s", self->path, start, self->row, cause);
}

static const char DAMAGED[] = "the sheet is damaged; get the file again, or save it anew as .xlsx";

/* ---- A value as a field of the text ---- */

/* Writes the character that an escape such as _x000D_ stands for, or returns NULL if the text starts with none. */
static char *write_escaped(const char *text, char *out) {
    if (text[0] != '_' || text[1] != 'x' || strspn(text + 2, "0123456789ABCDEFabcdef") != 4 || text[6] != '_')
        return NULL;
    unsigned long code = strtoul(text + 2, NULL, 16);
    if (code == 0 || (code >= 0xD800 && code <= 0xDFFF))
        return NULL;
    int more = (code >= 0x80) + (code >= 0x800);
    *out++ = (char)((more == 2 ? 0xE0 : more == 1 ? 0xC0 : 0) | code >> 6 * more);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* The value in quotes, or "" if it is empty. */
static const char *quoted_field(reader *self) {
    char *field = self->value + PL_LONGEST_CELL + 1, *end = field;
    *end++ = '"';
    for (const char *c = self->value; *c;) {
        char *after = write_escaped(c, end);
        if (!after)
            *end = *c;
        c += after ? strlen("_x000D_") : 1;
        end = after ? after : end + 1;
        if (end[-1] == '"')
            *end++ = '"';
        else if (end[-1] == '\r' && *c == '\n')
            end--;
        else if (end[-1] == '\r' || end[-1] == '\n')
            end[-1] = '\f';
    }
    *end++ = '"';
    return end - field == 2 ? "" : pl_table_copy(&self->store, field, (size_t)(end - field));
}

static bool write_date(double serial, bool from_1904, char field[PL_SHEET_FIELD_SIZE]) {
    /* Excel's calendar starts on day 1, below which is a time, and has a 29 February 1900, which never was. */
    double start = from_1904 ? -24107 : serial < 60 ? -25568 : -25569;
    return serial >= (from_1904 ? 0 : 1) && pl_date_write(start + serial, field) > 0;
}

void pl_sheet_number(const pl_sheet *sheet, double value, size_t style_position, char field[PL_SHEET_FIELD_SIZE]) {
    double style = style_position < sheet->style_count ? sheet->style[style_position] : 0;
    if (style > 1 && style < 20 && value >= 0 && value < 1e15 && value == floor(value)) {
        snprintf(field, PL_SHEET_FIELD_SIZE, "%0*lld", (int)style, (long long)value);
    } else if (style != PL_STYLE_DATE || !write_date(value, sheet->from_1904, field)) {
        pl_decimal_write(value, field);
        char *point = strchr(field, '.');
        if (point)
            *point = sheet->mark;
    }
}

static const char *number_field(reader *self) {
    double value;
    size_t sign = *self->value == '-';
    if (strspn(self->value + sign, "0123456789") == self->length - sign && self->value[sign] > '0')
        value = strtod(self->value, NULL); /* however long, this is no identifier */
    else if (!pl_decimal_read(self->value, self->length, '.', &value))
        return quoted_field(self);
    char field[PL_SHEET_FIELD_SIZE];
    pl_sheet_number(self->sheet, value, self->style, field);
    return pl_table_copy(&self->store, field, strlen(field));
}

/* ---- Handlers, for the shared strings and the sheet alike ---- */

static pl_status add_string(reader *self) {
    self->strings = pl_room_for_one(self->store.arena, self->strings, self->string_count, sizeof *self->strings);
    if (self->strings)
        self->strings[self->string_count++] = quoted_field(self);
    return self->store.arena->failed ? pl_out_of_memory(self->context) : PL_OK;
}

static pl_status add_cell(reader *self) {
    if (self->has_formula && self->length == 0 && !(self->has_value && strcmp(self->type, "str") == 0))
        return refuse(self, "a formula has no stored result; open the workbook in a spreadsheet and save it");
    if (self->length == 0)
        return PL_OK;
    const char *field;
    if (strcmp(self->type, "s") == 0) {
        char *end;
        size_t position = strtoul(self->value, &end, 10);
        if (*end || position >= self->string_count)
            return refuse(self, DAMAGED);
        field = self->strings[position];
    } else if (strcmp(self->type, "b") == 0) {
        field = self->value[0] == '1' || self->value[0] == 't' ? "TRUE" : "FALSE";
    } else if (strcmp(self->type, "e") == 0) {
        field = "#N/A";
    } else {
        field = strcmp(self->type, "n") == 0 ? number_field(self) : quoted_field(self);
    }
    const cell *last = self->cell_count > 0 ? &self->cells[self->cell_count - 1] : &(cell){0};
    if (self->row == 0 || self->row > LAST_ROW || self->column == 0 || self->column > LAST_COLUMN ||
        self->row < last->row || (self->row == last->row && self->column <= last->column))
        return refuse(self, DAMAGED);
    self->cells = pl_room_for_one(self->store.arena, self->cells, self->cell_count, sizeof(cell));
    if (!field || !self->cells)
        return pl_out_of_memory(self->context);
    self->cells[self->cell_count] = (cell){(uint32_t)self->row, (uint32_t)self->column, field};
    self->cell_count += *field != 0;
    return PL_OK;
}

static const char *attribute(const char **attributes, const char *name, const char *fallback) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return fallback;
}

/* A cell without a reference follows the one before it. */
static void start_cell(reader *self, const char **attributes) {
    const char *reference = attribute(attributes, "r", NULL);
    self->column = reference ? 0 : self->column + 1;
    for (; reference && *reference >= 'A' && *reference <= 'Z' && self->column <= LAST_COLUMN; reference++)
        self->column = 26 * self->column + (unsigned long)(*reference - 'A' + 1);
    self->row = reference ? strtoul(reference, NULL, 10) : self->row;
    self->style = strtoul(attribute(attributes, "s", "0"), NULL, 10);
    strncpy(self->type, attribute(attributes, "t", "n"), sizeof self->type - 1);
    self->has_formula = self->has_value = false;
    self->length = 0;
}

static pl_status on_start(void *user, const char *name, const char **attributes) {
    reader *self = user;
    if (strcmp(name, "c") == 0) {
        start_cell(self, attributes);
    } else if (strcmp(name, "v") == 0 || strcmp(name, "t") == 0) {
        self->has_value = true;
        self->listening = !self->phonetic;
    } else if (strcmp(name, "row") == 0) {
        const char *number = attribute(attributes, "r", NULL);
        self->row = number ? strtoul(number, NULL, 10) : self->row + 1;
        self->column = 0;
    } else {
        self->length = strcmp(name, "si") == 0 ? 0 : self->length;
        self->has_formula |= strcmp(name, "f") == 0;
        self->phonetic |= strcmp(name, "rPh") == 0;
        self->merged += strcmp(name, "mergeCell") == 0;
    }
    return PL_OK;
}

static pl_status on_end(void *user, const char *name) {
    reader *self = user;
    self->listening = false;
    self->phonetic &= strcmp(name, "rPh") != 0;
    self->value[self->length] = 0;
    return strcmp(name, "c") == 0 ? add_cell(self) : strcmp(name, "si") == 0 ? add_string(self) : PL_OK;
}

static pl_status on_text(void *user, const char *text, size_t length) {
    reader *self = user;
    if (!self->listening)
        return PL_OK;
    if (self->length + length > PL_LONGEST_CELL)
        return refuse(self, "its text is too long");
    memcpy(self->value + self->length, text, length);
    self->length += length;
    return PL_OK;
}

/* ---- The text ---- */

/* Writes the cells, each column at its position from 1, into text that is large enough. Returns the size. */
static size_t write_rows(const reader *self, const size_t *position, size_t width, char *text) {
    char *end = text;
    uint32_t line = 1;
    for (size_t k = 0; k < self->cell_count; line++) {
        size_t at = 1;
        for (; k < self->cell_count && self->cells[k].row == line; k++) {
            for (; at < position[self->cells[k].column]; at++)
                *end++ = '\t';
            end = stpcpy(end, self->cells[k].field);
        }
        for (bool filled = k > 0 && self->cells[k - 1].row == line; filled && at < width; at++)
            *end++ = '\t';
        *end++ = '\n';
    }
    return (size_t)(end - text);
}

static pl_status write_text(const reader *self, pl_arena *arena, size_t packed, pl_bytes *text) {
    size_t *position = PL_NEW(self->store.arena, size_t, LAST_COLUMN + 1), width = 0, rows = 0, size = 1;
    if (!position)
        return pl_out_of_memory(self->context);
    for (size_t k = 0; k < self->cell_count && pl_may_expand(packed, size); k++) {
        position[self->cells[k].column] = 1;
        rows += k == 0 || self->cells[k].row != self->cells[k - 1].row;
        size += strlen(self->cells[k].field);
    }
    for (size_t j = 1; j <= LAST_COLUMN; j++)
        position[j] = position[j] ? ++width : 0;
    if (!pl_may_expand(packed, size + rows * width * sizeof(double)))
        return pl_fail(self->context, PL_BAD_INPUT, "%s: the sheet expands more than %d-fold; save it as CSV",
                       self->path, PL_MOST_EXPANSION);
    char *bytes = PL_NEW(arena, char, size + rows * width + (rows > 0 ? self->cells[self->cell_count - 1].row : 0));
    if (!bytes)
        return pl_out_of_memory(self->context);
    *text = (pl_bytes){bytes, write_rows(self, position, width, bytes)};
    return PL_OK;
}

pl_status pl_workbook_sheet(pl_context *context, pl_arena *arena, const pl_source *source, const pl_sheet *sheet,
                            pl_bytes *text, size_t *merged) {
    pl_arena scratch = {0};
    reader self = {.context = context, .path = source->path, .sheet = sheet, .store.arena = &scratch};
    self.value = PL_NEW(&scratch, char, 3 * PL_LONGEST_CELL + 4); /* then the same again, quoted */
    const pl_xml_handlers handlers = {on_start, on_end, on_text, &self};
    pl_status status = self.value ? PL_OK : pl_out_of_memory(context);
    if (status == PL_OK && sheet->strings_part)
        status = pl_xml_part_read(context, source, sheet->strings_part, &handlers);
    if (status == PL_OK)
        status = pl_xml_part_read(context, source, sheet->part, &handlers);
    if (status == PL_OK)
        status = write_text(&self, arena, source->content.size, text);
    *merged = self.merged;
    pl_arena_free(&scratch);
    return status;
}
