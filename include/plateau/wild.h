/* Wild values: a few that lie so far from the rest of their column that they would decide its variance.
 *
 * The m outermost values on one side, at most a tenth of all, are wild if the gap that parts them from the others is
 * over m times the others' spread, and at least a quarter of the column's range. The spread is the distance from the
 * median to the gap, or to the outer tenth on the other side if that is further. A long tail has no such gap, a second
 * mode has too many members, and a rare mutation leaves no spread, so all three stay as they are. */
#ifndef PLATEAU_WILD_H
#define PLATEAU_WILD_H

#include "plateau/columns.h"
#include "plateau/context.h"

typedef struct {
    double lowest, highest; /* of the values that are not wild */
    size_t count;           /* of those that are */
} pl_wild_values;

/* One result for each column of n finite values. */
pl_status pl_find_wild_values(pl_context *context, size_t n, pl_columns columns, pl_wild_values *found);

/* Copies a column with its wild values moved to the nearest that is not. */
void pl_winsorize(size_t n, const double *x, pl_wild_values wild, double *out);

#endif
