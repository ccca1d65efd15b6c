#include "plateau/decimal.h"
#include "plateau/export.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/* Quotes whatever a reader might take for a delimiter or a comment. */
static void write_text(pl_output *output, const char *text) {
    if (!text[strcspn(text, ",;|# \t\r\n\"")]) {
        pl_output_write(output, text, strlen(text));
        return;
    }
    enum { PIECE = 256 };
    char quoted[2 * PIECE + 2];
    pl_output_write(output, "\"", 1);
    for (size_t length; (length = strnlen(text, PIECE)) > 0; text += length)
        pl_output_write(output, quoted + 1, csv_write(quoted, sizeof quoted, text, length) - 2);
    pl_output_write(output, "\"", 1);
}

static void write_row(pl_output *output, const pl_export *table, size_t i, char delimiter) {
    bool blank = true;
    for (size_t j = 0; j < table->count; j++) {
        const pl_export_column *column = &table->column[j];
        double value = column->value[i];
        bool last = j + 1 == table->count;
        char text[PL_DECIMAL_SIZE + 1];
        size_t length = 0;
        blank &= isnan(value) != 0;
        if (blank && last)
            write_text(output, "NA");
        else if (!isnan(value) && column->is_text)
            write_text(output, column->levels.word[(size_t)value - 1]);
        else if (!isnan(value))
            length = pl_decimal_write(value, text);
        text[length] = last ? '\n' : delimiter;
        pl_output_write(output, text, length + 1);
    }
}

pl_status pl_export_delimited(pl_context *context, const pl_target *target, const pl_export *table, char delimiter) {
    pl_output output;
    pl_status status = pl_output_open(context, target, &output);
    if (status != PL_OK)
        return status;
    for (size_t j = 0; j < table->count; j++) {
        write_text(&output, table->column[j].name);
        pl_output_write(&output, j + 1 == table->count ? "\n" : &delimiter, 1);
    }
    for (size_t i = 0; i < table->rows && status == PL_OK && output.status == PL_OK; i++) {
        write_row(&output, table, i, delimiter);
        status = pl_progress(context, (double)i / (double)table->rows);
    }
    return pl_output_close(&output, status);
}
