#include "failing_memory.h"
#include "plateau/maximum.h"
#include "plateau/random.h"
#include "plateau/survival.h"

enum { ROWS = 80 };
static double times[ROWS], event[ROWS], x[ROWS], held_out[ROWS];
static const double *const columns[] = {x};

static pl_maximum_job drawn_job(const char *law, size_t rows) {
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = pl_normal(&rng);
        double failure = pl_uniform(&rng) < 0.4 ? INFINITY : -log(pl_uniform(&rng)), censoring = 12 * pl_uniform(&rng);
        times[i] = fmin(failure, censoring);
        event[i] = failure < censoring;
        held_out[i] = i >= 60;
    }
    pl_part part = {.forced = {1, columns}};
    return (pl_maximum_job){{.outcome = {.n = rows, .time = times, .event = event}, .part = {part, part}},
                            pl_model_named(law, "loglinear", "mixture"),
                            true};
}

static void held_out_rows_are_not_fitted(void) {
    pl_context context;
    pl_context_open(&context, 2);
    pl_arena arena = {0};
    pl_maximum_job jobs[] = {drawn_job("extreme", 60), drawn_job("extreme", ROWS)};
    jobs[1].problem.held_out = held_out;
    pl_maximum fits[2];
    CHECK(pl_maximize(&context, &arena, 2, jobs, fits) == PL_OK);
    CHECK(fits[0].stop == PL_AT_MAXIMUM && fits[0].loglik == fits[1].loglik);
    pl_arena_free(&arena);
    pl_context_close(&context);
}

static pl_status fit_and_describe(pl_context *context, pl_arena *arena, void *job) {
    static const size_t group[ROWS] = {1, 1, 1};
    pl_maximum fit;
    pl_curve curve;
    pl_logrank test;
    double p;
    pl_status status = pl_maximize(context, arena, 1, job, &fit);
    if (status == PL_OK)
        status = pl_logrank_test(context, arena, ROWS, times, event, group, 2, &test);
    if (status == PL_OK)
        status = pl_kaplan_meier(context, arena, ROWS, times, event, &curve);
    return status == PL_OK ? pl_plateau_test(context, &curve, 1, 1, 10, 1, &p) : status;
}

static void survives_each_allocation_failing(void) {
    pl_maximum_job job = drawn_job("gengamma", ROWS);
    check_each_allocation_failing(fit_and_describe, &job);
}

int main(void) {
    RUN(held_out_rows_are_not_fitted);
    RUN(survives_each_allocation_failing);
}
