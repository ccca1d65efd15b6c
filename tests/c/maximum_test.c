#include "failing_memory.h"
#include "plateau/maximum.h"
#include "plateau/random.h"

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
    CHECK(fits[0].stop == PL_AT_MAXIMUM);
    CHECK_NEAR(fits[0].loglik, fits[1].loglik, 1e-12); /* sums over more rows may round differently */
    pl_arena_free(&arena);
    pl_context_close(&context);
}

static pl_maximum fitted(pl_arena *arena, pl_maximum_job job) {
    pl_maximum fit;
    CHECK(pl_maximize(&(pl_context){.threads = 1}, arena, 1, &job, &fit) == PL_OK && fit.stop == PL_AT_MAXIMUM);
    return fit;
}

static void a_start_leads_to_the_same_maximum(void) {
    pl_arena arena = {0};
    pl_maximum_job job = drawn_job("gengamma", ROWS);
    pl_maximum searched = fitted(&arena, job);
    job.start = (const double[]){0.5, 0, 0, 0, 0, 1};
    pl_maximum started = fitted(&arena, job);
    CHECK(isnan(started.loglik_without_cure));
    for (size_t j = 0; j < pl_maximum_size(&job); j++)
        CHECK_NEAR(started.estimate[j], searched.estimate[j], 1e-6);
    job.start = (const double[]){NAN, 0, 0, 0, 0, 1};
    CHECK(fitted(&arena, job).loglik_without_cure == searched.loglik_without_cure);
    pl_arena_free(&arena);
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

/* Long after the last event it is known who is cured, so the penalty adds half a patient to each cell of the table. */
static void firths_penalty_adds_a_half_to_each_cell(void) {
    pl_arena arena = {0};
    pl_maximum_job job = drawn_job("extreme", ROWS);
    double cell[2][2] = {{0.5, 0.5}, {0.5, 0.5}};
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = i % 2 == 0;
        event[i] *= 1 - x[i];
        times[i] = event[i] != 0 ? times[i] : 1000;
        cell[i % 2 == 0][event[i] != 0]++;
    }
    job.problem.part[PL_LATENCY].forced.count = 0;
    job.firth = true, job.z = 2;
    pl_maximum fit = fitted(&arena, job);
    double sd = pl_column_moments(ROWS, x).sd, variance = 0, ratio = 0;
    double susceptible = (cell[0][1] + cell[1][1]) / (ROWS + 2), pooled[] = {1 - susceptible, susceptible};
    for (int k = 0; k < 4; k++) {
        double count = cell[k / 2][k % 2];
        variance += 1 / count;
        ratio += 2 * count * log(count / (ROWS / 2.0 + 1) / pooled[k % 2]);
    }
    CHECK_NEAR(fit.estimate[1] / sd, log(cell[1][1] / cell[1][0] * cell[0][0] / cell[0][1]), 1e-6);
    CHECK_NEAR(fit.uncertainty.covariance[fit.uncertainty.size + 1] / (sd * sd), variance, 1e-4);
    CHECK_NEAR(fit.profile[1].chi2, ratio, 1e-6);
    CHECK(isfinite(fit.profile[1].lower) && fit.profile[1].lower < fit.estimate[1]);
    job.z = sqrt(ratio);
    CHECK_NEAR(fitted(&arena, job).profile[1].upper, 0, 1e-4);

    job.model = pl_model_named("extreme", "exponential", "none");
    job.problem.part[PL_LATENCY].forced.count = 1;
    fit = fitted(&arena, job);
    double rate = exp(fit.estimate[1] + fit.estimate[0] * 0.5 / sd);
    CHECK_NEAR(rate * 1000 * ROWS / 2, 0.5, 0.005);
    pl_arena_free(&arena);
}

static pl_status maximize(pl_context *context, pl_arena *arena, void *job) {
    pl_maximum fit;
    return pl_maximize(context, arena, 1, job, &fit);
}

static void survives_each_allocation_failing(void) {
    pl_maximum_job job = drawn_job("gengamma", ROWS);
    check_each_allocation_failing(maximize, &job);
    job = drawn_job("extreme", ROWS);
    job.firth = true;
    check_each_allocation_failing(maximize, &job);
}

int main(void) {
    RUN(held_out_rows_are_not_fitted);
    RUN(a_start_leads_to_the_same_maximum);
    RUN(a_shape_for_each_group_gives_their_own_fits);
    RUN(firths_penalty_adds_a_half_to_each_cell);
    RUN(survives_each_allocation_failing);
}
