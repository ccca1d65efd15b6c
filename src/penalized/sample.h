/* Rows of a problem in order of time, with their family. */
#ifndef PLATEAU_SAMPLE_H
#define PLATEAU_SAMPLE_H

#include "family/family.h"
#include "plateau/penalized.h"

typedef struct {
    size_t n;
    size_t *row; /* its n, then the others, also in order of time */
    pl_baseline *baseline;
    pl_family *family;
} pl_sample;

/* Takes the training rows, or every row. */
pl_status pl_sample_open(pl_sample *sample, pl_context *context, pl_arena *arena, const pl_penalized_job *job,
                         bool every_row);

#endif
