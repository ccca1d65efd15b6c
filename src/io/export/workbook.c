#include "plateau/documents.h"

#ifndef PL_WITH_XLSXWRITER

pl_status pl_write_workbook(pl_context *context, const char *path, size_t count, const pl_new_sheet *sheets) {
    (void)path, (void)count, (void)sheets;
    return pl_fail(context, PL_BAD_INPUT,
                   "this plateau was built without libxlsxwriter, so it cannot write .xlsx; "
                   "install libxlsxwriter-dev and build again, or write .csv");
}

#else

#include <math.h>
#include <stdlib.h>
#include <xlsxwriter.h>

/* Excel counts days from 1900, and wrongly before March of that year. */
enum { EXCEL_1970 = 25569, FIRST_TRUE_DAY = 61, LAST_DAY = 2958465 };

static lxw_format *format_of(lxw_workbook *book, const pl_sheet_cell *cell) {
    static const uint8_t side[] = {LXW_ALIGN_LEFT, LXW_ALIGN_CENTER, LXW_ALIGN_RIGHT};
    lxw_format *format = workbook_add_format(book);
    if (!format)
        return NULL;
    format_set_align(format, side[cell->side]);
    format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    format_set_indent(format, (uint8_t)cell->indent);
    format_set_text_wrap(format);
    format_set_top(format, cell->rule_above ? LXW_BORDER_THIN : LXW_BORDER_NONE);
    format_set_bottom(format, cell->rule_below ? LXW_BORDER_THIN : LXW_BORDER_NONE);
    if (cell->bold)
        format_set_bold(format);
    if (cell->format)
        format_set_num_format(format, cell->format);
    return format;
}

static lxw_error add_cell(lxw_workbook *book, lxw_worksheet *sheet, const pl_sheet_cell *cell) {
    lxw_row_t row = (lxw_row_t)cell->row;
    lxw_col_t column = (lxw_col_t)cell->column, last = (lxw_col_t)(cell->column + cell->span - 1);
    lxw_format *format = format_of(book, cell);
    lxw_error code = cell->height > 0 ? worksheet_set_row(sheet, row, cell->height, NULL) : LXW_NO_ERROR;
    if (code != LXW_NO_ERROR)
        return code;
    if (!cell->text)
        return worksheet_write_number(sheet, row, column, cell->number, format);
    return last > column ? worksheet_merge_range(sheet, row, column, row, last, cell->text, format)
                         : worksheet_write_string(sheet, row, column, cell->text, format);
}

typedef struct {
    lxw_format *day, *moment;
} calendar_formats;

static pl_status add_data(pl_context *context, lxw_worksheet *sheet, const pl_export *data, calendar_formats dates,
                          lxw_error *code) {
    pl_status status = PL_OK;
    for (size_t i = 0; i < data->rows && status == PL_OK && *code == LXW_NO_ERROR; i++) {
        for (size_t j = 0; j < data->count && *code == LXW_NO_ERROR; j++) {
            const pl_export_column *source = &data->column[j];
            double value = source->value[i], day = value + EXCEL_1970;
            lxw_row_t row = (lxw_row_t)i + 1;
            lxw_col_t column = (lxw_col_t)j;
            if (isnan(value))
                continue;
            if (source->type == PL_TYPE_TEXT)
                *code = worksheet_write_string(sheet, row, column, source->levels.word[(size_t)value - 1], NULL);
            else if (isinf(value))
                *code = worksheet_write_string(sheet, row, column, value > 0 ? "Inf" : "-Inf", NULL);
            else if (source->type != PL_TYPE_DATE)
                *code = worksheet_write_number(sheet, row, column, value, NULL);
            else if (day >= FIRST_TRUE_DAY && day < LAST_DAY + 1)
                *code = worksheet_write_number(sheet, row, column, day, day == floor(day) ? dates.day : dates.moment);
            else
                return pl_fail(
                    context, PL_BAD_INPUT,
                    "Excel's dates start in March 1900, and row %zu of '%s' lies outside them; write .csv or .dta",
                    i + 1, source->name);
        }
        status = pl_progress(context, (double)i / (double)data->rows);
    }
    return status;
}

static pl_status add_sheet(pl_context *context, lxw_workbook *book, const pl_new_sheet *source, lxw_error *code) {
    lxw_worksheet *sheet = workbook_add_worksheet(book, source->name);
    calendar_formats dates = {workbook_add_format(book), workbook_add_format(book)};
    if (!sheet || !dates.day || !dates.moment)
        return pl_fail(context, PL_FILE, "cannot start the sheet %s; check TMPDIR", source->name);
    format_set_num_format(dates.day, "yyyy-mm-dd");
    format_set_num_format(dates.moment, "yyyy-mm-dd hh:mm:ss");
    for (size_t j = 0; j < source->columns && *code == LXW_NO_ERROR; j++)
        *code = worksheet_set_column(sheet, (lxw_col_t)j, (lxw_col_t)j, source->width[j], NULL);
    for (size_t k = 0; k < source->cells && *code == LXW_NO_ERROR; k++)
        *code = add_cell(book, sheet, &source->cell[k]);
    if (source->data.count > 0)
        worksheet_freeze_panes(sheet, 1, 0);
    else {
        worksheet_gridlines(sheet, LXW_HIDE_ALL_GRIDLINES);
        worksheet_fit_to_pages(sheet, 1, 0);
    }
    return add_data(context, sheet, &source->data, dates, code);
}

pl_status pl_write_workbook(pl_context *context, const char *path, size_t count, const pl_new_sheet *sheets) {
    char *folder = getenv("TMPDIR");
    lxw_workbook_options settings = {.constant_memory = LXW_TRUE, .tmpdir = folder && folder[0] ? folder : NULL};
    lxw_workbook *book = workbook_new_opt(path, &settings);
    if (!book)
        return pl_out_of_memory(context);
    pl_status status = PL_OK;
    lxw_error code = LXW_NO_ERROR;
    for (size_t k = 0; k < count && status == PL_OK && code == LXW_NO_ERROR; k++)
        status = add_sheet(context, book, &sheets[k], &code);
    lxw_error closed = workbook_close(book);
    code = code == LXW_NO_ERROR ? closed : code;
    return status != PL_OK || code == LXW_NO_ERROR
               ? status
               : pl_fail(context, PL_FILE, "cannot write the workbook: %s", lxw_strerror(code));
}

#endif
