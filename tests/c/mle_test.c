#include "failing_memory.h"
#include "plateau/mle.h"
#include "plateau/random.h"
#include "plateau/survival.h"

typedef struct {
    double value, slope, curvature;
} point;

static point evaluate(pl_log_function *function, double u, double q) {
    point at;
    function(1, &u, q, (pl_log_terms){&at.value, &at.slope, &at.curvature});
    return at;
}

static void check_derivatives(pl_log_function *function, double u, double q) {
    const double h = 1e-5;
    point at = evaluate(function, u, q), above = evaluate(function, u + h, q), below = evaluate(function, u - h, q);
    CHECK_NEAR((above.value - below.value) / (2 * h), at.slope, 1e-6 * (1 + fabs(at.slope)));
    CHECK_NEAR((above.slope - below.slope) / (2 * h), at.curvature, 1e-4 * (1 + fabs(at.slope)));
}

/* The slope of log survival is minus the hazard, so this also shows that each density belongs to its survival. */
static void families_have_the_derivatives_that_they_state(void) {
    const char *const names[] = {"weibull", "exponential", "loglogistic", "lognormal", "gengamma", "gamma"};
    const double qs[] = {0, 0.001, -0.019, 0.021, 0.4, -0.4, 1, -2, 2};
    for (size_t f = 0; f < sizeof names / sizeof *names; f++) {
        const pl_latency *family = pl_latency_named(names[f]);
        for (size_t k = 0; k < (family->special_cases ? sizeof qs / sizeof *qs : 1); k++)
            for (int step = -16; step <= 16; step++) {
                double u = step / 4.0;
                check_derivatives(family->density, u, qs[k]);
                check_derivatives(family->survival, u, qs[k]);
                point survival = evaluate(family->survival, u, qs[k]);
                double hazard = exp(evaluate(family->density, u, qs[k]).value - survival.value);
                CHECK_NEAR(-hazard, survival.slope, 1e-9 * (1 + hazard));
            }
    }
}

static void generalized_gamma_is_seamless_and_holds_its_special_cases(void) {
    pl_log_function *survival = pl_latency_named("gengamma")->survival;
    for (int step = -12; step <= 12; step++) {
        double u = step / 2.0;
        CHECK_NEAR(-exp(u), evaluate(survival, u, 1).value, 1e-11 * (1 + exp(u)));
        CHECK_NEAR(log(erfc(u / M_SQRT2) / 2), evaluate(survival, u, 0).value, 1e-12);
        for (int sign = -1; sign <= 1; sign += 2)
            CHECK_NEAR(evaluate(survival, u, sign * (0.02 - 1e-13)).value, evaluate(survival, u, sign * 0.02).value,
                       1e-9);
    }
    for (int q = -PL_MLE_LARGEST_Q; q <= PL_MLE_LARGEST_Q; q++)
        for (int power = -6; power <= 6; power++) {
            double value = evaluate(survival, copysign(pow(10, abs(power)), power), q).value;
            CHECK(value <= 0 && isfinite(value));
        }
}

enum { ROWS = 80 };
static double times[ROWS], event[ROWS], x[ROWS], held_out[ROWS];
static const double *const columns[] = {x};

static pl_mle_job drawn_job(const char *family, size_t rows) {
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
    return (pl_mle_job){
        {.outcome = {.n = rows, .time = times, .event = event}, .part = {part, part}}, pl_latency_named(family), true};
}

static void held_out_rows_are_not_fitted(void) {
    pl_context context;
    pl_context_open(&context, 2);
    pl_arena arena = {0};
    pl_mle_job jobs[] = {drawn_job("weibull", 60), drawn_job("weibull", ROWS)};
    jobs[1].problem.held_out = held_out;
    pl_mle fits[2];
    CHECK(pl_mle_fit(&context, &arena, 2, jobs, fits) == PL_OK);
    CHECK(fits[0].outcome == PL_MLE_MAXIMUM && fits[0].loglik == fits[1].loglik);
    pl_arena_free(&arena);
    pl_context_close(&context);
}

static pl_status fit_and_describe(pl_context *context, pl_arena *arena, void *job) {
    static const size_t group[ROWS] = {1, 1, 1};
    pl_mle fit;
    pl_curve curve;
    pl_logrank test;
    double p;
    pl_status status = pl_mle_fit(context, arena, 1, job, &fit);
    if (status == PL_OK)
        status = pl_logrank_test(context, arena, ROWS, times, event, group, 2, &test);
    if (status == PL_OK)
        status = pl_kaplan_meier(context, arena, ROWS, times, event, &curve);
    return status == PL_OK ? pl_plateau_test(context, &curve, 1, 1, 10, 1, &p) : status;
}

static void survives_each_allocation_failing(void) {
    pl_mle_job job = drawn_job("gengamma", ROWS);
    check_each_allocation_failing(fit_and_describe, &job);
}

int main(void) {
    RUN(families_have_the_derivatives_that_they_state);
    RUN(generalized_gamma_is_seamless_and_holds_its_special_cases);
    RUN(held_out_rows_are_not_fitted);
    RUN(survives_each_allocation_failing);
}
