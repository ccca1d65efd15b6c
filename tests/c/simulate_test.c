#include "check.h"
#include "failing_memory.h"
#include "plateau/simulate.h"

enum { N = 37, P = 11 };

static pl_status draw_covariates(pl_context *context, double values[P][N]) {
    double *columns[P], anchor[N] = {1}, anchored[P] = {0.5};
    for (size_t j = 0; j < P; j++)
        columns[j] = values[j];
    pl_covariate_design design = {.n = N,
                                  .p = P,
                                  .block_size = 4,
                                  .correlation = 0.5,
                                  .factors = 2,
                                  .factor_share = 0.3,
                                  .anchor = anchor,
                                  .anchor_correlation = anchored,
                                  .margin = PL_MARGIN_HEAVY,
                                  .sd = 1,
                                  .seed = 5};
    return pl_simulate_covariates(context, &design, columns);
}

static void covariates_do_not_depend_on_threads(void) {
    double alone[P][N], together[P][N];
    CHECK(draw_covariates(&(pl_context){.threads = 1}, alone) == PL_OK);
    CHECK(draw_covariates(&(pl_context){.threads = 3}, together) == PL_OK);
    for (size_t j = 0; j < P; j++)
        for (size_t i = 0; i < N; i++)
            CHECK(isfinite(alone[j][i]) && alone[j][i] != 0 && alone[j][i] == together[j][i]);
}

static pl_status draw_once(pl_context *context, pl_arena *arena, void *values) {
    (void)arena;
    return draw_covariates(context, values);
}

static void each_allocation_may_fail(void) {
    double values[P][N];
    check_each_allocation_failing(draw_once, values);
}

static void extreme_predictors_give_usable_times(void) {
    const double incidence[] = {-800, 800, 800, 30}, latency[] = {0, 800, -800, 0};
    double time[4], event[4], cured[4], entry[4], treated[4];
    for (int times = PL_TIMES_WEIBULL; times <= PL_TIMES_PROMOTION; times++) {
        pl_outcome_design design = {4, incidence, latency, times, 0.01, 2, 10, 0, 20, .seed = 1};
        CHECK(pl_simulate_outcomes(&(pl_context){.threads = 1}, &design,
                                   &(pl_simulated){time, event, cured, entry, treated}) == PL_OK);
        for (size_t i = 0; i < 4; i++)
            CHECK(time[i] > 0 && time[i] <= 20 && cured[i] == (i == 0));
        CHECK(event[0] == 0 && event[1] == 1);
    }
}

int main(void) {
    RUN(covariates_do_not_depend_on_threads);
    RUN(extreme_predictors_give_usable_times);
    RUN(each_allocation_may_fail);
    return 0;
}
