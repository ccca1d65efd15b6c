#include "plateau/workbook.h"

#ifndef PL_WITH_FREEXL

pl_status pl_xls_texts(pl_context *context, pl_arena *arena, const pl_source *source, pl_xls_text **texts,
                       size_t *count) {
    (void)arena, (void)texts, (void)count;
    return pl_fail(context, PL_BAD_INPUT,
                   "%s is an old Excel file, and this plateau was built without FreeXL; "
                   "install libfreexl-dev and build again, or save it as .xlsx",
                   source->path);
}

#else

#include <errno.h>
#include <freexl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    pl_table store;
    pl_xls_text *texts;
    size_t count;
} collector;

static void add(collector *self, pl_xls_text found) {
    if (self->store.arena->failed || !found.text || !pl_is_text(found.text, strlen(found.text)))
        return;
    found.text = pl_table_copy(&self->store, found.text, strlen(found.text));
    if ((self->texts = pl_room_for_one(self->store.arena, self->texts, self->count, sizeof found)))
        self->texts[self->count++] = found;
}

static int add_sheet(collector *self, const void *book, unsigned short sheet) {
    const char *name = NULL;
    unsigned rows = 0;
    unsigned short columns = 0;
    int code = freexl_get_worksheet_name(book, sheet, &name);
    add(self, (pl_xls_text){sheet, SIZE_MAX, 0, name});
    if (code == FREEXL_OK && (code = freexl_select_active_worksheet(book, sheet)) == FREEXL_OK)
        code = freexl_worksheet_dimensions(book, &rows, &columns);
    for (unsigned row = 0; row < rows; row++)
        for (unsigned short column = 0; column < columns; column++) {
            FreeXL_CellValue cell;
            if (freexl_get_cell_value(book, row, column, &cell) == FREEXL_OK &&
                (cell.type == FREEXL_CELL_TEXT || cell.type == FREEXL_CELL_SST_TEXT))
                add(self, (pl_xls_text){sheet, row, column, cell.value.text_value});
        }
    return code;
}

static int add_sheets(collector *self, const char *path) {
    const void *book = NULL;
    unsigned sheets = 0;
    int code = freexl_open(path, &book);
    if (code == FREEXL_OK)
        code = freexl_get_info(book, FREEXL_BIFF_SHEET_COUNT, &sheets);
    for (unsigned sheet = 0; code == FREEXL_OK && sheet < sheets; sheet++)
        code = add_sheet(self, book, (unsigned short)sheet);
    freexl_close(book);
    return code;
}

/* FreeXL opens only paths, and the file may have been gzipped or a pipe, so it gets a nameless copy. */
pl_status pl_xls_texts(pl_context *context, pl_arena *arena, const pl_source *source, pl_xls_text **texts,
                       size_t *count) {
    collector self = {.store.arena = arena};
    int descriptor = pl_nameless_file();
    bool copied = descriptor >= 0 &&
                  pwrite(descriptor, source->content.bytes, source->content.size, 0) == (ssize_t)source->content.size;
    char path[40];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    int cause = errno, code = copied ? add_sheets(&self, path) : FREEXL_OK;
    if (descriptor >= 0)
        close(descriptor);
    *texts = self.texts;
    *count = self.count;
    if (!copied)
        return pl_fail(context, PL_FILE, "cannot read %s: %s", source->path, strerror(cause));
    if (arena->failed)
        return pl_out_of_memory(context);
    return code == FREEXL_OK
               ? PL_OK
               : pl_fail(context, PL_BAD_INPUT,
                         "%s is damaged, or FreeXL cannot read it (error %d); get it again, or save it as .xlsx",
                         source->path, code);
}

#endif
