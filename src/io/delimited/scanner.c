#include "io/delimited/scanner.h"

#include "io/digits.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A chunk stays in the cache between the kernel's copy and our pass. The window also holds a partly read cell. */
enum { CHUNK = 1 << 17, WINDOW = PL_LONGEST_CELL + CHUNK + 1 };

pl_status pl_scan_fail(pl_scanner *scanner, size_t line, const char *format, ...) {
    char cause[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    pl_fail(scanner->context, PL_BAD_INPUT, "%s, line %zu: %s", scanner->stream.source.path, line, cause);
    return PL_BAD_INPUT;
}

pl_status pl_scan_check_text(pl_scanner *scanner, size_t line, const pl_text_cell *cell) {
    if (pl_is_text(cell->text, cell->length))
        return PL_OK;
    if (memchr(cell->text, 0, cell->length))
        return pl_scan_fail(scanner, line,
                            "has zero bytes, so the file is damaged, is not a table, or needs "
                            "encoding = \"UTF-16LE\"");
    return pl_scan_fail(scanner, line, "this is not UTF-8 text; name its encoding, as in encoding = \"windows-1252\"");
}

/* Keeps what is unread and adds a chunk. A line feed after the end stops every loop over bytes. */
static pl_status refill(pl_scanner *self) {
    size_t kept = (size_t)(self->end - self->next), count = CHUNK;
    if (kept > PL_LONGEST_CELL)
        return pl_scan_fail(self, self->line, "a cell is longer than %d bytes; check the delimiter", PL_LONGEST_CELL);
    self->next = memmove(self->window, self->next, kept);
    pl_status status = pl_stream_read(self->context, &self->stream, self->window + kept, &count);
    self->drained = count < CHUNK;
    self->end = self->window + kept + count;
    *self->end = '\n';
    if (self->end > self->window)
        self->unfinished = self->end[-1] != '\n' && self->end[-1] != '\r';
    return status;
}

pl_status pl_scan_more(pl_scanner *scanner, bool *more) {
    pl_status status = scanner->next == scanner->end && !scanner->drained ? refill(scanner) : PL_OK;
    *more = status == PL_OK && scanner->next < scanner->end;
    return status;
}

/* Whether the byte after `at` has still to be read, so that what stands there cannot be judged. */
static bool near_edge(const pl_scanner *self, const char *at) {
    return self->end - at < 2 && !self->drained;
}

pl_status pl_scan_line(pl_scanner *scanner) {
    for (;;) {
        while (*scanner->next != '\n' && *scanner->next != '\r')
            scanner->next++;
        if (!near_edge(scanner, scanner->next))
            break;
        pl_status status = refill(scanner);
        if (status != PL_OK)
            return status;
    }
    pl_scan_ending(scanner, scanner->next);
    return PL_OK;
}

pl_status pl_scanner_open(pl_context *context, const pl_source *source, const pl_dialect *dialect,
                          pl_scanner *scanner) {
    *scanner = (pl_scanner){.context = context, .dialect = *dialect, .line = 1};
    scanner->ends_cell['\n'] = scanner->ends_cell['\r'] = scanner->ends_cell[(unsigned char)dialect->delimiter] = true;
    scanner->ends_cell['\t'] |= dialect->delimiter == ' ';
    pl_status status = pl_stream_open(context, source, &scanner->stream);
    if (status != PL_OK)
        return status;
    /* Not from an arena, which would clear a megabyte that small files never touch. */
    char *memory = malloc(DIGITS_BEHIND + WINDOW);
    if (!memory)
        return pl_out_of_memory(context);
    scanner->next = scanner->end = scanner->window = (char *)memset(memory, 0, DIGITS_BEHIND) + DIGITS_BEHIND;
    status = refill(scanner);
    while (status == PL_OK && scanner->end - scanner->next >= 3 && memcmp(scanner->next, "\xEF\xBB\xBF", 3) == 0)
        scanner->next += 3;
    while (status == PL_OK && scanner->line <= dialect->skip && (scanner->next < scanner->end || !scanner->drained))
        status = pl_scan_line(scanner);
    return status;
}

void pl_scanner_close(pl_scanner *scanner) {
    free(scanner->window ? scanner->window - DIGITS_BEHIND : NULL);
    pl_stream_close(&scanner->stream);
}

static char *skip_padding(const pl_scanner *self, char *at) {
    while ((*at == ' ' || *at == '\t') && (*at != self->dialect.delimiter || *at == ' '))
        at++;
    return at;
}

/* The length of the blank, or of the no-break space that web pages leave, at one end of the text. */
static size_t padding_at(const pl_text_cell *cell, bool start) {
    if (cell->length >= 2 && memcmp(start ? cell->text : cell->text + cell->length - 2, "\xC2\xA0", 2) == 0)
        return 2;
    int c = cell->length == 0 ? 'x' : cell->text[start ? 0 : cell->length - 1];
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x1A; /* old programs end a file with Ctrl-Z */
}

static void trim(pl_text_cell *cell) {
    for (size_t size; (size = padding_at(cell, true)) > 0; cell->length -= size)
        cell->text += size;
    for (size_t size; (size = padding_at(cell, false)) > 0;)
        cell->length -= size;
}

/* The quote that closes the cell, or the end of the window. */
static char *closing_quote(const pl_scanner *self, char *opening) {
    for (char *at = opening + 1; at < self->end; at += 2) {
        at = memchr(at, '"', (size_t)(self->end - at));
        if (!at || at[1] != '"')
            return at ? at : self->end;
    }
    return self->end;
}

static pl_status unquote(pl_scanner *self, char *opening, const char *closing, const char *after, pl_text_cell *cell) {
    self->misquoted = closing == self->end || !self->ends_cell[(unsigned char)*after];
    if (closing == self->end)
        return pl_scan_fail(self, self->line, "a quote opens and never closes; the file may be cut short");
    if (self->misquoted)
        return pl_scan_fail(self, self->line, "text follows a closing quote; double any quote inside a quoted cell");
    char *kept = opening; /* the text moves up over its quotes */
    for (const char *c = opening + 1; c < closing; c += 1 + (*c == '"')) {
        self->line += *c == '\n' || (*c == '\r' && c[1] != '\n');
        *kept++ = *c;
    }
    *cell = (pl_text_cell){.text = opening, .length = (size_t)(kept - opening), .quoted = true};
    return PL_OK;
}

pl_status pl_scan_cell(pl_scanner *scanner, pl_text_cell *cell) {
    char *start, *closing, *after;
    for (;;) {
        after = start = skip_padding(scanner, scanner->next);
        closing = *start == '"' && !scanner->dialect.plain_quotes ? closing_quote(scanner, start) : NULL;
        if (!closing) {
            while (!scanner->ends_cell[(unsigned char)*after])
                after++;
        } else {
            after = closing + (closing < scanner->end);
            after = scanner->dialect.delimiter == ' ' ? after : skip_padding(scanner, after);
        }
        if (!near_edge(scanner, after) || after - scanner->next > PL_LONGEST_CELL)
            break;
        pl_status status = refill(scanner);
        if (status != PL_OK)
            return status;
    }
    if (after - scanner->next > PL_LONGEST_CELL)
        return pl_scan_fail(scanner, scanner->line, "a cell is longer than %d bytes; %s", PL_LONGEST_CELL,
                            closing ? "a quote may be left open" : "check the delimiter");
    *cell = (pl_text_cell){.text = start, .length = (size_t)(after - start)};
    pl_status status = closing ? unquote(scanner, start, closing, after, cell) : PL_OK;
    if (status != PL_OK)
        return status;
    cell->absent = after == start && scanner->dialect.delimiter == ' ';
    cell->last = pl_scan_ending(scanner, after);
    trim(cell);
    return PL_OK;
}
