/* Delimited text. A record is a line, or several if a quoted cell spans them. Cells lose their padding. */
#ifndef PLATEAU_DELIMITED_H
#define PLATEAU_DELIMITED_H

#include "plateau/source.h"
#include "plateau/table.h"

typedef struct {
    char delimiter;    /* a space means any run of spaces and tabs */
    bool plain_quotes; /* quotes are ordinary characters */
    size_t skip;       /* lines to pass first */
} pl_dialect;

/* ---- A look at the first records, from which the caller works out the layout ---- */

typedef struct {
    size_t records, bytes; /* stop after either, though never for bytes before the fourth record */
    size_t cells;          /* the most to keep from each record */
    const char *until;     /* stop after a record that starts with this cell; may be NULL */
} pl_peek_limits;

typedef struct {
    size_t line, last_line;
    size_t width, filled, extent; /* cells; those that are not blank; the position of the last of those, from 1 */
    bool quoted;                  /* its first cell is */
    bool misquoted;               /* its quotes make no sense in this dialect, so the counts stop there */
    size_t kept;
    const char **cell;
} pl_record;

/* The records that are not blank. Their text is not checked to be UTF-8, and stops at a zero byte. */
pl_status pl_delimited_peek(pl_context *context, pl_arena *arena, const pl_source *source, const pl_dialect *dialect,
                            const pl_peek_limits *limits, pl_record **records, size_t *count);

/* ---- The body of a table ---- */

typedef enum {
    PL_CELLS_TYPED, /* numbers or ISO dates if the whole variable is, otherwise text */
    PL_CELLS_TEXT,  /* as typed; only a blank is missing */
    PL_CELLS_IGNORED
} pl_cell_role;

typedef struct {
    pl_dialect dialect;
    char mark;                /* the decimal mark, as for pl_decimal_read */
    size_t width;             /* at least 1; fewer cells are an error, and further ones must be blank */
    const pl_cell_role *role; /* for each column of the file */
    bool transposed;          /* a variable is the typed cells of a record, not a column */
    pl_words missing;         /* mean missing, as a blank does */
    pl_words gaps;            /* mean missing in a variable that otherwise holds numbers */
    size_t code_count;
    const double *code; /* numbers that mean missing */
    size_t most_rows;   /* stop after so many */
    const char *until;  /* the record that must end the table; may be NULL */
} pl_delimited_layout;

/* How a variable's cells were typed. */
enum {
    PL_PADDED = 1, /* a number has zeros at the end of its decimals */
    PL_UNEVEN = 2, /* and another has fewer decimals, so 1.10 may stand beside 1.1 */
    PL_GUARDED = 4 /* a text starts with ' or = */
};

/* A row that does not start on the line after the last row's start. */
typedef struct {
    size_t row, line;
} pl_line_jump;

typedef struct {
    pl_table table;        /* the cells of a variable are of its type, or missing */
    pl_type *type;         /* for each variable */
    unsigned char *typing; /* the same */
    size_t jumps;
    pl_line_jump *jump;
    size_t comments;
    bool unfinished; /* the last row has no line end */
} pl_delimited;

/* Blank records are passed over, and so are rules of dashes, and comments: records that start with # and are too short
 * to be rows. The source is read twice if a variable mixes numbers with text, to keep the numbers as they were typed.
 */
pl_status pl_delimited_read(pl_context *context, pl_arena *arena, const pl_source *source,
                            const pl_delimited_layout *layout, pl_delimited *result);

#endif
