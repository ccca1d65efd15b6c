/* Turns the cells of a record into a row of the table, and notes what kind each is. */
#ifndef PLATEAU_CELLS_H
#define PLATEAU_CELLS_H

#include "io/delimited/scanner.h"

/* A number's kind is its count of decimals, with CELL_PADDED added if the last of them is a zero. */
enum { CELL_EXPONENT = 23, CELL_PADDED = 24, CELL_DATE = 48, CELL_GAP, CELL_GUARDED, CELL_WORD, CELL_MISSING };

typedef struct {
    pl_scanner scanner;
    const pl_delimited_layout *layout;
    pl_table *table;
    double *row;
    unsigned char *kind;             /* of each cell in the row */
    size_t missing_texts, gap_texts; /* the table's first texts are the missing words, and then the gaps */
    bool reads_dates;
} pl_cell_reader;

/* Prepares all but the scanner and the row. */
pl_status pl_cells_start(pl_context *context, const pl_delimited_layout *layout, pl_table *table,
                         pl_cell_reader *reader);

pl_status pl_cells_store(pl_cell_reader *reader, size_t line, size_t column, const pl_text_cell *cell);

/* Stores the cell as text, whatever it looks like. */
pl_status pl_cells_store_text(pl_cell_reader *reader, size_t line, size_t column, const pl_text_cell *cell);

/* How far a record has been read. */
typedef struct {
    size_t count, filled; /* cells; those that are neither blank nor dashes */
    bool ended;
} pl_plain_cells;

/* The fast way: stores the record's next cells, of which it must lack some, until one needs pl_scan_cell. So does any
 * that has padding or inner quotes, or may begin a comment, a rule or an end mark. */
pl_status pl_cells_store_plain(pl_cell_reader *reader, pl_plain_cells *done);

#endif
