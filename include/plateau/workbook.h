/* Excel workbooks: zip archives of XML parts. A sheet becomes delimited text, so that one reader finds the header and
 * the types of every table. */
#ifndef PLATEAU_WORKBOOK_H
#define PLATEAU_WORKBOOK_H

#include "plateau/source.h"
#include "plateau/table.h"

/* Names have lost their namespace prefixes. */
typedef struct {
    const char *name, *parent;
    size_t count;           /* of attributes */
    const char **attribute; /* name, value, name, value... */
} pl_element;

/* The elements of a part that have one of the wanted names. The source must have content. */
pl_status pl_workbook_elements(pl_context *context, pl_arena *arena, const pl_source *source, const char *part,
                               pl_words wanted, pl_element **elements, size_t *count);

enum { PL_STYLE_DATE = -1, PL_SHEET_FIELD_SIZE = 64 };

typedef struct {
    const char *part, *strings_part; /* the second may be NULL */
    size_t style_count;
    const double *style; /* for each: PL_STYLE_DATE, or the digits to which a whole number is padded with zeros */
    bool from_1904;
    char mark; /* the decimal mark to write */
} pl_sheet;

/* A number as its style means it: in full, as an ISO date, or as an identifier with leading zeros. */
void pl_sheet_number(const pl_sheet *sheet, double value, size_t style, char field[PL_SHEET_FIELD_SIZE]);

/* Tab-separated text whose line i is the sheet's row i; a line break in a cell is a form feed. Empty columns are
 * left out, numbers keep their full precision, and dates are ISO's. *merged counts the ranges of merged cells. */
pl_status pl_workbook_sheet(pl_context *context, pl_arena *arena, const pl_source *source, const pl_sheet *sheet,
                            pl_bytes *text, size_t *merged);

/* ---- The old format, .xls ---- */

typedef struct {
    size_t sheet, row, column; /* from 0; a sheet's name comes before its cells, with a row of SIZE_MAX */
    const char *text;
} pl_xls_text;

/* The worksheets' names and text cells in UTF-8, through FreeXL. Fails, and names the library, in a build without it.
 * The source must have content. */
pl_status pl_xls_texts(pl_context *context, pl_arena *arena, const pl_source *source, pl_xls_text **texts,
                       size_t *count);

#endif
