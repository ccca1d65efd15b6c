/* A costly law's log survival at evenly spaced knots. The quintics between them are exact to about 1e-10. */
#ifndef PLATEAU_LIKELIHOOD_TABLE_H
#define PLATEAU_LIKELIHOOD_TABLE_H

#include "likelihood/law.h"

enum { PL_MOST_TABLE_KNOTS = 1025 };

/* Starts as zeros. It lasts while the law's parameters do, and is filled once that is quicker than going on without. */
typedef struct {
    double parameter[PL_MOST_LAW_PARAMETERS];
    size_t asked; /* places, under these parameters */
    size_t knots; /* 0 until it is filled */
    double start, spacing;
    double value[PL_MOST_TABLE_KNOTS], first[PL_MOST_TABLE_KNOTS], second[PL_MOST_TABLE_KNOTS];
} pl_law_table;

/* Announces n places that are about to be read. */
void pl_law_table_expect(pl_law_table *table, const pl_law *law, const double *parameter, size_t n, const double *u);

/* The law's survival, from the knots where they reach. */
void pl_law_table_read(const pl_law_table *table, const pl_law *law, size_t n, const double *u, pl_log_terms terms);

#endif
