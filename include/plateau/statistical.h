/* Stata, SPSS and SAS files, through ReadStat. */
#ifndef PLATEAU_STATISTICAL_H
#define PLATEAU_STATISTICAL_H

#include "plateau/source.h"
#include "plateau/table.h"

typedef enum { PL_DTA, PL_SAV, PL_SAS7BDAT, PL_XPT, PL_SAS7BCAT } pl_statistical_kind;

typedef struct {
    const char *name, *label, *format, *label_set; /* all but the name may be NULL */
} pl_variable;

typedef struct {
    const char *set, *text;
    double code;
    char letter; /* of the missing value that it labels instead, or 0 */
} pl_value_label;

typedef struct {
    pl_table table; /* every kind of missing value is NaN, lettered if Stata's; dates are as the file holds them */
    pl_type *type;  /* number or text */
    pl_variable *variable;
    size_t label_count;
    pl_value_label *label;   /* of numbers only */
    size_t declared_missing; /* cells that hold a value which the file declares to mean missing */
    size_t deleted;          /* rows that SAS has marked as deleted, which are left out */
} pl_statistical;

/* A file that is cut short is an error, wherever its format can show that. A NULL encoding trusts the file. */
pl_status pl_statistical_read(pl_context *context, pl_arena *arena, const pl_source *source, pl_statistical_kind kind,
                              const char *encoding, pl_statistical *result);

#endif
