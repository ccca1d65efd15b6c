#include "base/ranges.h"

typedef struct {
    size_t total, width;
    pl_range_task *task;
    const void *data;
} range_loop;

static pl_status run_range(pl_context *context, void *data, size_t index) {
    const range_loop *loop = data;
    pl_arena scratch = {0};
    size_t first = index * loop->width;
    pl_range range = {context, &scratch, first, pl_smaller(loop->width, loop->total - first)};
    pl_status status = loop->task(&range, loop->data);
    if (scratch.failed)
        status = pl_out_of_memory(context);
    pl_arena_free(&scratch);
    return status;
}

pl_status pl_for_ranges(pl_context *context, size_t total, size_t width, pl_range_task *task, const void *data) {
    range_loop loop = {total, width, task, data};
    return pl_parallel(context, (total + width - 1) / width, run_range, &loop);
}

pl_status pl_range_progress(const pl_range *range, size_t item, size_t rows) {
    enum { ROWS_A_POLL = 1 << 15 };
    size_t done = item - range->first + 1;
    bool due = done % (ROWS_A_POLL / (rows + 1) + 1) == 0;
    return due ? pl_progress(range->context, (double)done / (double)range->count) : PL_OK;
}

static bool poll_stage(void *user, double done) {
    const pl_stage *stage = user;
    return !stage->job->poll || stage->job->poll(stage->job->user, stage->from + done * (stage->to - stage->from));
}

pl_context *pl_stage_until(pl_stage *stage, double to) {
    stage->context = (pl_context){.threads = stage->job->threads, .poll = poll_stage, .user = stage};
    stage->from = stage->to;
    stage->to = to;
    return &stage->context;
}

pl_status pl_stage_end(pl_stage *stage, pl_status status) {
    return status == PL_OK ? PL_OK : pl_fail(stage->job, status, "%s", stage->context.message);
}
