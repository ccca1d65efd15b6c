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
                            .robust = true};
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

static pl_maximum fitted(pl_arena *arena, pl_maximum_job job) {
    pl_maximum fit;
    CHECK(pl_maximize(&(pl_context){.threads = 1}, arena, 1, &job, &fit) == PL_OK && fit.stop == PL_AT_MAXIMUM);
    return fit;
}

/* With a group in every part and on the shape, the groups have nothing in common. */
static void a_shape_for_each_group_gives_their_own_fits(void) {
    pl_arena arena = {0};
    pl_maximum_job job = drawn_job("normal", ROWS), first = job, second = job;
    double others[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        others[i] = 1 - (x[i] = i % 2 == 0);
    first.problem.held_out = x;
    second.problem.held_out = others;
    job.model.shapes = (pl_shapes){1, ROWS, {x}};
    pl_maximum both = fitted(&arena, job), without = fitted(&arena, first), with = fitted(&arena, second);
    CHECK_NEAR(both.loglik, without.loglik + with.loglik, 1e-8);
    CHECK_NEAR(both.estimate[5], with.estimate[4] - without.estimate[4], 1e-5);
    pl_arena_free(&arena);
}

/* For exponential rates the penalty adds half an event to each group, and the profile is that of a binomial share. */
static void firths_penalty_gives_a_group_without_events_half_of_one(void) {
    pl_arena arena = {0};
    pl_maximum_job job = drawn_job("extreme", ROWS);
    double events[] = {0.5, 0.5}, exposure[] = {0, 0};
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = i % 2 == 0;
        events[0] += event[i] *= 1 - x[i];
        exposure[i % 2 == 0] += times[i];
    }
    job.model = pl_model_named("extreme", "exponential", "none");
    job.firth = true, job.z = 2;
    pl_maximum fit = fitted(&arena, job);
    double sd = pl_column_moments(ROWS, x).sd, all = events[0] + events[1];
    CHECK_NEAR(fit.estimate[0] / sd, log(events[1] / exposure[1] * exposure[0] / events[0]), 1e-6);
    CHECK_NEAR(fit.uncertainty.covariance[0] / (sd * sd), 1 / events[0] + 1 / events[1], 1e-4);
    const double at[] = {fit.profile->lower, fit.profile->upper, 0}, ratio[] = {4, 4, fit.profile->chi2};
    for (int k = 0; k < 3; k++) {
        double share = 1 / (1 + exposure[0] / exposure[1] * exp(-at[k] / sd));
        CHECK_NEAR(2 * (events[1] * log(events[1] / all / share) + events[0] * log(events[0] / all / (1 - share))),
                   ratio[k], 1e-4);
    }

    job.model = pl_model_named("extreme", "loglinear", "mixture");
    fit = fitted(&arena, job);
    for (size_t j = 0; j < 3; j++)
        CHECK(fit.status[j] == PL_ESTIMATED && isfinite(fit.profile[j].lower) && isfinite(fit.profile[j].upper));
    pl_arena_free(&arena);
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
    job = drawn_job("extreme", ROWS);
    job.firth = true;
    check_each_allocation_failing(fit_and_describe, &job);
}

int main(void) {
    RUN(held_out_rows_are_not_fitted);
    RUN(a_shape_for_each_group_gives_their_own_fits);
    RUN(firths_penalty_gives_a_group_without_events_half_of_one);
    RUN(survives_each_allocation_failing);
}
