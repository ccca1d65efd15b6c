/* A costly law's log survival at evenly spaced knots. The quintics between them are exact to about 1e-10. */
#ifndef PLATEAU_LIKELIHOOD_TABLE_H
#define PLATEAU_LIKELIHOOD_TABLE_H

#include "likelihood/law.h"

enum { PL_MOST_TABLE_KNOTS = 1025 };

typedef struct {
    size_t knots;
    double start, spacing;
    double value[PL_MOST_TABLE_KNOTS], first[PL_MOST_TABLE_KNOTS], second[PL_MOST_TABLE_KNOTS];
} pl_law_table;

/* Returns false, with no table, if the law is quicker to compute at these n places. */
bool pl_tabulate_law(const pl_law *law, const double *parameter, size_t n, const double *u, pl_law_table *table);

/* As the law's survival, which is called for what lies beyond the knots. */
void pl_read_law_table(const pl_law_table *table, const pl_law *law, size_t n, const double *u, const double *parameter,
                       pl_log_terms terms);

#endif
