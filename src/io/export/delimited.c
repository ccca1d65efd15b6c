#include "plateau/calendar.h"
#include "plateau/decimal.h"
#include "plateau/export.h"

#include <math.h>

/* Rows gather in a buffer that stays in the cache. It always has room for a number, a date or a short text. */
enum { BUFFER = 1 << 18, SHORT_CELL = 64 };

typedef struct {
    pl_output output;
    char *start, *end;
    pl_text **levels; /* for each text column, as they are written */
} writer;

static bool is_formula(const char *text, size_t length) {
    if (*text > '@')
        return false;
    const char *first = text + strspn(text, "' \t\n\v\f\r");
    double number;
    return *first && strchr("-=+@", *first) && strspn(text, "-+") < length &&
           !pl_decimal_read(text, length, '.', &number);
}

/* Quotes whatever a reader might take for a delimiter or a comment. Gives NULL bytes if there is no memory. */
static pl_text as_cell(pl_table *store, const char *text) {
    static const bool special[256] = {
        [0] = 1, [','] = 1, [';'] = 1, ['|'] = 1, ['#'] = 1, [' '] = 1, ['\t'] = 1, ['\r'] = 1, ['\n'] = 1, ['"'] = 1};
    size_t length = 0;
    while (!special[(unsigned char)text[length]])
        length++;
    bool quoted = text[length] != 0;
    length += quoted ? strlen(text + length) : 0;
    bool guarded = is_formula(text, length);
    if (!quoted && !guarded)
        return (pl_text){text, length};
    char *cell = pl_table_reserve(store, 2 * length + 3), *end = cell;
    if (!cell)
        return (pl_text){0};
    *end = '"';
    end += quoted;
    *end = '\'';
    end += guarded;
    for (const char *c = text; *c; c++) {
        *end++ = *c;
        *end = '"';
        end += *c == '"';
    }
    *end = '"';
    return (pl_text){cell, (size_t)(end + quoted - cell)};
}

static char *flush(writer *self, const char *at) {
    pl_output_write(&self->output, self->start, (size_t)(at - self->start));
    return self->start;
}

static char *write_text(writer *self, char *at, pl_text text) {
    if (text.length > SHORT_CELL && (ptrdiff_t)text.length > self->end - at) {
        at = flush(self, at);
        pl_output_write(&self->output, text.bytes, text.length);
        return at;
    }
    return (char *)memcpy(at, text.bytes, text.length) + text.length;
}

static char *end_cell(writer *self, char *at, char ending) {
    *at++ = ending;
    return at > self->end ? flush(self, at) : at;
}

static char *write_row(writer *self, char *at, const pl_export *table, size_t i, char delimiter) {
    bool blank = true;
    for (size_t j = 0; j < table->count; j++) {
        const pl_export_column *column = &table->column[j];
        double value = column->value[i];
        bool last = j + 1 == table->count;
        blank &= isnan(value) != 0;
        if (isnan(value)) {
            at = blank && last ? stpcpy(at, "NA") : at;
        } else if (column->type == PL_TYPE_TEXT) {
            at = write_text(self, at, self->levels[j][(ptrdiff_t)value - 1]);
        } else {
            size_t length = column->type == PL_TYPE_DATE ? pl_date_write(value, at) : 0;
            at += length > 0 ? length : pl_decimal_write(value, at);
        }
        at = end_cell(self, at, last ? '\n' : delimiter);
    }
    return at;
}

static pl_status write_table(writer *self, pl_arena *arena, const pl_export *table, char delimiter) {
    pl_context *context = self->output.context;
    pl_table store = {.arena = arena};
    self->levels = PL_NEW(arena, pl_text *, table->count);
    char *at = self->start = PL_NEW(arena, char, BUFFER + SHORT_CELL + 1);
    if (!at || !self->levels)
        return pl_out_of_memory(context);
    self->end = at + BUFFER;
    for (size_t j = 0; j < table->count && !arena->failed; j++) {
        pl_words levels = table->column[j].levels;
        self->levels[j] = levels.count > 0 ? PL_NEW(arena, pl_text, levels.count) : NULL;
        for (size_t k = 0; self->levels[j] && k < levels.count; k++)
            self->levels[j][k] = as_cell(&store, levels.word[k]);
        pl_text name = as_cell(&store, table->column[j].name);
        if (name.bytes)
            at = end_cell(self, write_text(self, at, name), j + 1 == table->count ? '\n' : delimiter);
    }
    pl_status status = arena->failed ? pl_out_of_memory(context) : PL_OK;
    size_t between_polls = 1 + BUFFER / SHORT_CELL / (table->count + 1);
    for (size_t i = 0; i < table->rows && status == PL_OK && self->output.status == PL_OK;) {
        for (size_t k = 0; k < between_polls && i < table->rows; k++)
            at = write_row(self, at, table, i++, delimiter);
        status = pl_progress(context, (double)i / (double)table->rows);
    }
    if (status == PL_OK)
        flush(self, at);
    return status;
}

pl_status pl_export_delimited(pl_context *context, const pl_target *target, const pl_export *table, char delimiter) {
    writer self;
    pl_status status = pl_output_open(context, target, &self.output);
    if (status != PL_OK)
        return status;
    pl_arena scratch = {0};
    status = write_table(&self, &scratch, table, delimiter);
    pl_arena_free(&scratch);
    return pl_output_close(&self.output, status);
}
