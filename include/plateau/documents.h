/* The containers of exported tables: zip archives, which hold Word's documents, and Excel's workbooks. */
#ifndef PLATEAU_DOCUMENTS_H
#define PLATEAU_DOCUMENTS_H

#include "plateau/arena.h"
#include "plateau/export.h"

/* An archive of texts, one for each name. The same texts always give the same bytes. */
pl_status pl_zip(pl_context *context, pl_arena *arena, pl_words names, pl_words contents, char **bytes, size_t *size);

typedef enum { PL_LEFT, PL_CENTER, PL_RIGHT } pl_side;

typedef struct {
    size_t row, column, span; /* from 0; it covers `span` columns */
    const char *text;         /* never a formula or a link; NULL for a number */
    double number;
    const char *format; /* Excel's code for the number; may be NULL */
    double height;      /* of the row, in points; 0 leaves it */
    pl_side side;
    size_t indent;
    bool bold, rule_above, rule_below;
} pl_sheet_cell;

typedef struct {
    const char *name;
    size_t columns, cells;
    const double *width;       /* of each column, in characters */
    const pl_sheet_cell *cell; /* in the order of their rows */
    pl_export data;            /* from the second row, where there must then be no cells */
} pl_new_sheet;

/* Writes straight to the path, with scratch files in TMPDIR. A build without libxlsxwriter says so. */
pl_status pl_write_workbook(pl_context *context, const char *path, size_t count, const pl_new_sheet *sheets);

#endif
