/* Loops over many columns, cut into ranges that do not depend on the thread count. */
#ifndef PLATEAU_RANGES_H
#define PLATEAU_RANGES_H

#include "base/sizes.h"
#include "plateau/arena.h"
#include "plateau/context.h"

typedef struct {
    pl_context *context;
    pl_arena *scratch; /* freed after the range; if an allocation fails, just return */
    size_t first, count;
} pl_range;

typedef pl_status pl_range_task(const pl_range *range, const void *data);

/* Covers 0 to total - 1 with ranges of the given width, on the context's threads. */
pl_status pl_for_ranges(pl_context *context, size_t total, size_t width, pl_range_task *task, const void *data);

/* Call it after each item of a range, with the rows that an item covers. It polls only when rows are so many that the
 * range is slow, since threads that poll often wait for each other. */
pl_status pl_range_progress(const pl_range *range, size_t item, size_t rows);

/* A stretch of a longer job, with a context whose progress runs from `from` to `to` of the job's. */
typedef struct {
    pl_context context;
    pl_context *job;
    double from, to;
} pl_stage;

/* Starts the stage that follows the last one, or the first if stage is {.job = context}. */
pl_context *pl_stage_until(pl_stage *stage, double to);

/* Passes the stage's status and message on to the job. */
pl_status pl_stage_end(pl_stage *stage, pl_status status);

#endif
