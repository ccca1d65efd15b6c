/* R's .rds and .RData files, through librdata. */
#ifndef PLATEAU_R_DATA_H
#define PLATEAU_R_DATA_H

#include "plateau/source.h"
#include "plateau/table.h"

typedef enum {
    PL_R_OBJECT, /* its one text is the name, which an .rds file lacks */
    PL_R_NUMBERS,
    PL_R_DAYS,
    PL_R_SECONDS,
    PL_R_TEXTS,
    PL_R_UNKNOWN, /* a vector whose class was not understood */
    PL_R_LEVELS,  /* this and the next two come before their vector of numbers */
    PL_R_DIMENSIONS,
    PL_R_DIMENSION_NAMES,
    PL_R_NAMES, /* this and the next come after the columns */
    PL_R_ROW_NAMES
} pl_r_kind;

/* A vector or an attribute. Missing is NaN, or "". */
typedef struct {
    pl_r_kind kind;
    size_t length;
    double *number; /* NULL for texts */
    const char **text;
} pl_r_part;

/* The parts in the file's order. Fails, and names the library, in a build without it. */
pl_status pl_r_data_read(pl_context *context, pl_arena *arena, const pl_source *source, pl_r_part **parts,
                         size_t *count);

#endif
