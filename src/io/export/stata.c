#include "plateau/export.h"

#include <readstat.h>

enum { MOST_COLUMNS_OF_118 = 32767, LARGEST_LONG = 2147483620 };

static ssize_t write_bytes(const void *bytes, size_t size, void *user) {
    pl_output *output = user;
    pl_output_write(output, bytes, size);
    return output->status == PL_OK ? (ssize_t)size : -1;
}

static readstat_type_t type_of(const pl_export_column *column, size_t rows) {
    if (column->type == PL_TYPE_TEXT)
        return READSTAT_TYPE_STRING;
    for (size_t i = 0; i < rows; i++)
        if (!isnan(column->value[i]) &&
            (fabs(column->value[i]) > LARGEST_LONG || column->value[i] != floor(column->value[i])))
            return READSTAT_TYPE_DOUBLE;
    return READSTAT_TYPE_INT32;
}

static readstat_label_set_t *find_label_set(readstat_writer_t *writer, const char *name) {
    for (long k = 0; k < writer->label_sets_count; k++)
        if (strcmp(writer->label_sets[k]->name, name) == 0)
            return writer->label_sets[k];
    return NULL;
}

static void add_variable(readstat_writer_t *writer, const pl_export_column *column, size_t rows) {
    size_t width = 1;
    for (size_t k = 0; k < column->levels.count; k++)
        width = strlen(column->levels.word[k]) > width ? strlen(column->levels.word[k]) : width;
    readstat_variable_t *variable = readstat_add_variable(writer, column->name, type_of(column, rows), width);
    readstat_variable_set_label(variable, column->label);
    readstat_variable_set_format(variable, column->format);
    if (column->value_labels.count == 0)
        return;
    const char *name = column->label_set ? column->label_set : column->name;
    readstat_label_set_t *labels = column->label_set ? find_label_set(writer, name) : NULL;
    size_t count = labels ? 0 : column->value_labels.count;
    labels = labels ? labels : readstat_add_label_set(writer, READSTAT_TYPE_INT32, name);
    for (size_t k = 0; k < count; k++)
        if (pl_missing_letter(column->code[k]))
            readstat_label_tagged_value(labels, pl_missing_letter(column->code[k]), column->value_labels.word[k]);
        else
            readstat_label_int32_value(labels, (int32_t)column->code[k], column->value_labels.word[k]);
    readstat_variable_set_label_set(variable, labels);
}

static readstat_error_t insert(readstat_writer_t *writer, size_t j, const pl_export_column *column, double value) {
    const readstat_variable_t *variable = readstat_get_variable(writer, (int)j);
    /* Only what came from Stata has a format; a result computed from .a is plain missing. */
    if (pl_missing_letter(value) && column->format && column->type != PL_TYPE_TEXT)
        return readstat_insert_tagged_missing_value(writer, variable, pl_missing_letter(value));
    if (isnan(value))
        return readstat_insert_missing_value(writer, variable);
    if (column->type == PL_TYPE_TEXT)
        return readstat_insert_string_value(writer, variable, column->levels.word[(size_t)value - 1]);
    if (readstat_variable_get_type(variable) == READSTAT_TYPE_INT32)
        return readstat_insert_int32_value(writer, variable, (int32_t)value);
    return readstat_insert_double_value(writer, variable, value);
}

static pl_status write_rows(pl_output *output, readstat_writer_t *writer, const pl_export *table) {
    readstat_error_t error = readstat_begin_writing_dta(writer, output, (long)table->rows);
    for (size_t i = 0; i < table->rows && !error; i++) {
        error = readstat_begin_row(writer);
        for (size_t j = 0; j < table->count && !error; j++)
            error = insert(writer, j, &table->column[j], table->column[j].value[i]);
        error = error ? error : readstat_end_row(writer);
        if (!error && pl_progress(output->context, (double)i / (double)table->rows) != PL_OK)
            return PL_CANCELLED;
    }
    error = error ? error : readstat_end_writing(writer);
    if (!error || output->status != PL_OK)
        return output->status;
    return pl_fail(output->context, PL_BAD_INPUT, "cannot write %s: %s", output->target.path,
                   readstat_error_message(error));
}

static pl_status check_limits(pl_context *context, const char *path, const pl_export *table) {
    if (table->count > PL_STATA_MOST_COLUMNS)
        return pl_fail(context, PL_BAD_INPUT, "cannot write %s: a .dta file takes at most %d variables; write CSV",
                       path, PL_STATA_MOST_COLUMNS);
    for (const pl_export_column *column = table->column; column < table->column + table->count; column++) {
        if (!column->name[0]) /* ReadStat would crash */
            return pl_fail(context, PL_BAD_INPUT, "cannot write %s: a variable has no name", path);
        for (size_t k = 0; k < column->levels.count; k++)
            if (strlen(column->levels.word[k]) > PL_STATA_LONGEST_TEXT)
                return pl_fail(context, PL_BAD_INPUT, "cannot write %s: '%s' has text of over %d bytes; write CSV",
                               path, column->name, PL_STATA_LONGEST_TEXT);
        for (size_t i = 0; i < table->rows; i++)
            if (fabs(column->value[i]) >= 0x1p1023)
                return pl_fail(context, PL_BAD_INPUT,
                               "cannot write %s: Stata cannot hold %g, in row %zu of '%s'; replace it or write CSV",
                               path, column->value[i], i + 1, column->name);
    }
    return PL_OK;
}

pl_status pl_export_stata(pl_context *context, const pl_target *target, const pl_export *table) {
    pl_output output;
    pl_status status = check_limits(context, target->path, table);
    if (status != PL_OK || (status = pl_output_open(context, target, &output)) != PL_OK)
        return status;
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_bytes);
    readstat_writer_set_file_format_version(writer, table->count > MOST_COLUMNS_OF_118 ? 119 : 118);
    for (size_t j = 0; j < table->count; j++)
        add_variable(writer, &table->column[j], table->rows);
    status = write_rows(&output, writer, table);
    readstat_writer_free(writer);
    return pl_output_close(&output, status);
}
