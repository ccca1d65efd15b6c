/* Group knockoffs. Each group's columns are turned into their principal components, which get ordinary knockoffs and
 * are turned back. Swapping all the components swaps the group, so groups are exchangeable with their knockoffs; and
 * since a group's members no longer predict each other, what they share gets a knockoff that differs from it. */
#ifndef PLATEAU_KNOCKOFF_GROUPS_H
#define PLATEAU_KNOCKOFF_GROUPS_H

#include "knockoff/search/clusters.h"

typedef struct {
    pl_layout layout; /* of the columns before they were turned */
    pl_clusters clusters;
    double **rotation;        /* for each group of two or more, its eigenvectors */
    const double **component; /* by position; a column outside such groups stands for itself */
    size_t *group;            /* by position, numbered from 0 in order of appearance */
} pl_grouping;

pl_status pl_groups_form(pl_context *context, pl_arena *arena, const pl_layout *layout, pl_columns columns,
                         double correlation, pl_grouping *grouping);

/* Turns knockoffs of the components into knockoffs of the columns, in place. */
pl_status pl_groups_restore(pl_context *context, const pl_grouping *grouping, double *const *knockoff);

#endif
