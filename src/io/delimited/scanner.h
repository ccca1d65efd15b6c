/* Splits delimited text into cells, holding only a window of it. A quote that does not open its cell, as in
 * 5'10", is an ordinary character. */
#ifndef PLATEAU_SCANNER_H
#define PLATEAU_SCANNER_H

#include "plateau/delimited.h"

typedef struct {
    const char *text; /* without padding; valid until the next call */
    size_t length;
    bool quoted;
    bool last;   /* of its record */
    bool absent; /* only the blanks that end a line of a space-separated table */
} pl_text_cell;

typedef struct {
    pl_context *context;
    pl_dialect dialect;
    size_t line;     /* of the next cell, from 1 */
    bool unfinished; /* the text stops without a line end */
    bool misquoted;  /* the cause of the last error */

    pl_stream stream;
    char *window, *next, *end;
    bool drained;
    bool ends_cell[256];
} pl_scanner;

/* Starts after a byte-order mark and the dialect's skipped lines. Close a scanner whether or not it opened. */
pl_status pl_scanner_open(pl_context *context, const pl_source *source, const pl_dialect *dialect, pl_scanner *scanner);
void pl_scanner_close(pl_scanner *scanner);

/* Between records, says whether there is another. */
pl_status pl_scan_more(pl_scanner *scanner, bool *more);

pl_status pl_scan_cell(pl_scanner *scanner, pl_text_cell *cell);

/* Passes the delimiter or line end at `at`, and says whether the record is over. */
static inline bool pl_scan_ending(pl_scanner *scanner, char *at) {
    bool last = *at == '\n' || *at == '\r';
    scanner->line += last;
    at += *at == '\r' && at[1] == '\n';
    scanner->next = at < scanner->end ? at + 1 : scanner->end;
    return last;
}

/* Passes the rest of the line, whatever its quotes. */
pl_status pl_scan_line(pl_scanner *scanner);

/* Fails with a message that starts with the file and the line. */
pl_status pl_scan_fail(pl_scanner *scanner, size_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Fails unless the cell is UTF-8 text. */
pl_status pl_scan_check_text(pl_scanner *scanner, size_t line, const pl_text_cell *cell);

#endif
