#include "io/delimited/scanner.h"

#include <string.h>

enum { FEWEST_RECORDS = 4 };

static bool keep(pl_table *store, pl_record *record, const pl_text_cell *cell) {
    record->cell = pl_room_for_one(store->arena, record->cell, record->kept, sizeof *record->cell);
    if (record->cell)
        record->cell[record->kept++] = pl_table_copy(store, cell->text, cell->length);
    return !store->arena->failed;
}

static pl_status peek_record(pl_scanner *scanner, pl_table *store, size_t most, pl_record *record, size_t *bytes) {
    for (pl_text_cell cell = {0}; !cell.last;) {
        pl_status status = pl_scan_cell(scanner, &cell);
        if (status != PL_OK) {
            record->misquoted = scanner->misquoted;
            return record->misquoted ? pl_scan_line(scanner) : status;
        }
        if (cell.absent)
            break;
        if (memchr(cell.text, 0, cell.length))
            return pl_scan_check_text(scanner, record->line, &cell);
        if (record->width == PL_MOST_COLUMNS)
            return pl_scan_fail(scanner, record->line, "more than %d columns; split the file", PL_MOST_COLUMNS);
        record->quoted |= record->width++ == 0 && cell.quoted;
        record->filled += cell.length > 0;
        record->extent = cell.length > 0 ? record->width : record->extent;
        *bytes += cell.length + 1;
        if (record->kept < most && !keep(store, record, &cell))
            return pl_out_of_memory(scanner->context);
    }
    return PL_OK;
}

static pl_status peek(pl_scanner *scanner, pl_arena *arena, const pl_peek_limits *limits, pl_record **records,
                      size_t *count) {
    pl_table store = {.arena = arena};
    for (size_t bytes = 0; *count < limits->records && (bytes < limits->bytes || *count < FEWEST_RECORDS);) {
        bool more;
        pl_status status = pl_scan_more(scanner, &more);
        if (!more)
            return status;
        if (*scanner->next == '\n' || *scanner->next == '\r') {
            if ((status = pl_scan_line(scanner)) != PL_OK)
                return status;
            continue;
        }
        pl_record record = {.line = scanner->line};
        size_t size = 0;
        scanner->misquoted = false;
        if ((status = peek_record(scanner, &store, limits->cells, &record, &size)) != PL_OK)
            return status;
        record.last_line = scanner->line - 1;
        bytes += size;
        if (record.filled == 0 && !record.misquoted && bytes < limits->bytes)
            continue;
        if (!(*records = pl_room_for_one(arena, *records, *count, sizeof record)))
            return pl_out_of_memory(scanner->context);
        (*records)[(*count)++] = record;
        if (limits->until && record.kept > 0 && strcmp(record.cell[0], limits->until) == 0)
            break;
    }
    return PL_OK;
}

pl_status pl_delimited_peek(pl_context *context, pl_arena *arena, const pl_source *source, const pl_dialect *dialect,
                            const pl_peek_limits *limits, pl_record **records, size_t *count) {
    *records = NULL;
    *count = 0;
    pl_scanner scanner;
    pl_status status = pl_scanner_open(context, source, dialect, &scanner);
    if (status == PL_OK)
        status = peek(&scanner, arena, limits, records, count);
    pl_scanner_close(&scanner);
    return status;
}
