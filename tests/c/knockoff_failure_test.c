/* Running out of memory, and being cancelled, at every point of every construction. */
#include "failing_memory.h"
#include "knockoff_data.h"

enum { N = 40, P = 30, WIDE = 510, COPIES = 2 };

typedef struct {
    pl_knockoff_data data;
    pl_knockoff_settings settings;
    const pl_sampler *sampler;
    double **copy[COPIES];
} example;

static pl_status fit(pl_context *context, pl_arena *arena, void *data) {
    const example *job = data;
    const pl_sampler *sampler;
    return pl_sampler_fit(context, arena, &job->data, &job->settings, &sampler);
}

static pl_status draw_and_diagnose(pl_context *context, pl_arena *arena, void *data) {
    const example *job = data;
    pl_drawing *drawing;
    pl_status status = pl_sampler_begin(context, arena, job->sampler, 1, &drawing);
    for (size_t c = 0; status == PL_OK && c < job->settings.copies; c++)
        status = pl_sampler_copy(context, drawing, c, job->copy[c]);
    pl_columns knockoffs = {job->data.columns.count, (const double *const *)job->copy[0]};
    double correlation[WIDE];
    pl_swap_test test[PL_SWAP_FEATURES];
    const size_t *group = pl_sampler_facts(job->sampler).group;
    return status == PL_OK ? pl_knockoff_diagnose(context, &job->data, knockoffs, group, 1, correlation, test) : status;
}

static bool allow_polls(void *user, double done) {
    CHECK(done >= 0 && done <= 1 + 1e-9);
    return --*(long *)user >= 0;
}

/* Cancels at the first poll, and at later and later ones, until the action gets through or enough were tried. */
static void check_cancelling(memory_action *action, example *job) {
    for (long allowed = 0, left = -1; left < 0 && allowed < 1000; allowed += 1 + allowed / 8) {
        pl_context context;
        pl_context_open(&context, 1);
        context.poll = allow_polls;
        context.user = &left;
        left = allowed;
        pl_arena arena = {0};
        pl_status status = action(&context, &arena, job);
        CHECK(status == (left < 0 ? PL_CANCELLED : PL_OK) && (status == PL_OK || context.message[0]));
        pl_arena_free(&arena);
        pl_context_close(&context);
    }
}

static void check_example(size_t p, double shared, pl_knockoff_kind kind, double groups) {
    pl_arena arena = {0};
    pl_context context;
    pl_context_open(&context, 1);
    example job = {chained_columns(&arena, N, p + 1, 0.6, shared), {kind, COPIES, groups, 1}, NULL, {NULL}};
    job.data.columns.count = p;
    job.data.forced = (pl_columns){1, job.data.columns.column + p};
    for (size_t c = 0; c < COPIES; c++)
        CHECK(job.copy[c] = pl_new_columns(&arena, N, p));
    CHECK(pl_sampler_fit(&context, &arena, &job.data, &job.settings, &job.sampler) == PL_OK);
    check_each_allocation_failing(fit, &job);
    check_each_allocation_failing(draw_and_diagnose, &job);
    check_cancelling(fit, &job);
    check_cancelling(draw_and_diagnose, &job);
    pl_context_close(&context);
    pl_arena_free(&arena);
}

static void gaussian_fails_cleanly(void) {
    check_example(P, 2, PL_KNOCKOFFS_GAUSSIAN, 0);
}

static void shrinkage_fails_cleanly(void) {
    check_example(P, 2, PL_KNOCKOFFS_SHRINKAGE, 0);
    check_example(WIDE, 0, PL_KNOCKOFFS_SHRINKAGE, 0);
}

static void deep_groups_fail_cleanly(void) {
    check_example(P, 0, PL_KNOCKOFFS_DEEP, 0.5);
}

int main(void) {
    RUN(gaussian_fails_cleanly);
    RUN(shrinkage_fails_cleanly);
    RUN(deep_groups_fail_cleanly);
}
