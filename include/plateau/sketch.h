/* A sketch of a set of rows, from which the overlap of two sets can be estimated but no row read back.
 *
 * Each distinct row adds +1 or -1 to one bucket, by its hash. The product of two sketches then has the count of shared
 * rows as its mean (Alon, Matias and Szegedy). */
#ifndef PLATEAU_SKETCH_H
#define PLATEAU_SKETCH_H

#include "plateau/columns.h"
#include "plateau/context.h"

typedef struct {
    int bits;      /* of each value that count, from 1 to 52 */
    size_t stride; /* about one row in so many is taken, the same ones in every set */
    size_t buckets;
    double *sum;               /* the caller's zeros */
    size_t distinct, repeated; /* of the rows taken; a repeated one counts once in each */
} pl_sketch;

pl_status pl_sketch_rows(pl_context *context, size_t n, pl_columns columns, pl_sketch *sketch);

#endif
