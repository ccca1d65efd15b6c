/* Writing a table as delimited text or as a Stata file. */
#ifndef PLATEAU_EXPORT_H
#define PLATEAU_EXPORT_H

#include "plateau/output.h"
#include "plateau/table.h"

typedef struct {
    const char *name;
    const double *value; /* NaN is missing */
    pl_type type;
    pl_words levels; /* each value of a text column must be NaN or a position here, from 1 */

    /* For Stata only, which takes a date as a number. The first three may be NULL. */
    const char *label, *format, *label_set; /* columns that name one set must have the same value labels */
    const double *code;                     /* one for each value label: a 32-bit integer or a lettered missing value */
    pl_words value_labels;
} pl_export_column;

typedef struct {
    size_t rows, count;
    const pl_export_column *column;
} pl_export;

enum { PL_STATA_MOST_COLUMNS = 52252, PL_STATA_LONGEST_TEXT = 2045 };

/* Numbers read back exactly, and dates are ISO's. A missing value is an empty cell, but a row never is: it would pass
 * for a blank line. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
pl_status pl_export_delimited(pl_context *context, const pl_target *target, const pl_export *table, char delimiter);

/* Format 118, or 119 above 32,767 columns. The names must be valid in Stata. */
pl_status pl_export_stata(pl_context *context, const pl_target *target, const pl_export *table);

#endif
