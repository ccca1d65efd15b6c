#include "failing_memory.h"
#include "plateau/forecast.h"
#include "plateau/random.h"

/* The censoring at time 2 follows the event there, and leaves 3 of 4. So the cases weigh 1, 1 and 4/3, and the two
 * controls 4/3 each. */
static const double TIME[] = {2, 5, 1, 3, 2, 4}, EVENT[] = {0, 0, 1, 1, 1, 1};
static const double PREDICTED[] = {0.99, 0.1, 0.9, 0.2, 0.5, 0.5};
static const pl_forecast BY_HAND = {{.n = 6, .time = TIME, .event = EVENT}, .predicted = PREDICTED, .horizon = 3};

enum { SAMPLES = 3 };
static double found[PL_METRICS][1 + SAMPLES];

static pl_status score(pl_context *context, pl_forecast forecast) {
    double *metric[PL_METRICS];
    for (int m = 0; m < PL_METRICS; m++)
        metric[m] = found[m];
    return pl_score_forecast(context, &forecast, SAMPLES, 1, metric);
}

static pl_status score_by_hand(pl_context *context, pl_arena *arena, void *data) {
    (void)data;
    pl_forecast forecast = BY_HAND;
    forecast.risk = forecast.susceptible = PREDICTED;
    pl_roc roc;
    pl_status status = score(context, forecast);
    if (status == PL_OK)
        status = pl_trace_roc(context, arena, &forecast, &roc);
    if (status != PL_OK)
        return status;
    CHECK_NEAR((1 + 0.75 + 4.0 / 3 * 0.5) / (10.0 / 3), found[PL_HORIZON_AUC][0], 1e-15);
    CHECK_NEAR((0.01 + 0.25 + 4.0 / 3 * (0.64 + 0.01 + 0.25)) / 6, found[PL_BRIER][0], 1e-15);
    CHECK_NEAR(1 - 5.0 / 6 * 4 / 5 * 2 / 3, found[PL_OBSERVED][0], 1e-15);
    CHECK(roc.points == 6 && roc.false_positive[5] == 1 && roc.true_positive[5] == 1);
    return PL_OK;
}

static void matches_a_case_worked_by_hand(void) {
    check_each_allocation_failing(score_by_hand, NULL);
}

/* The third patient's event competes, so the cases weigh 1 and 4/3, and the controls 1, 4/3 and 4/3. */
static void counts_a_competing_event_as_a_control(void) {
    pl_forecast forecast = BY_HAND;
    forecast.outcome.event = (double[]){0, 0, 0, 1, 1, 1}, forecast.outcome.cause = (double[]){0, 0, 2, 1, 1, 1};
    CHECK(score(&(pl_context){0}, forecast) == PL_OK);
    CHECK_NEAR((4.0 / 3 * 1.5 + 4.0 / 3 * 4 / 3) / (7.0 / 3 * 11 / 3), found[PL_HORIZON_AUC][0], 1e-15);
    CHECK_NEAR(7.0 / 18, found[PL_OBSERVED][0], 1e-15);
}

/* The second patient enters after the horizon and the last at 2, so the curve is 3/4, 1/2 and then 1/4. */
static void counts_only_those_who_have_entered(void) {
    pl_forecast forecast = BY_HAND;
    forecast.outcome.entry = (double[]){0, 3.5, 0, 0, 0, 2};
    CHECK(score(&(pl_context){0}, forecast) == PL_OK);
    CHECK_NEAR(0.75, found[PL_OBSERVED][0], 1e-15);
    CHECK_NEAR(0.5, found[PL_HORIZON_AUC][0], 1e-15);
    CHECK_NEAR((0.01 + 0.25 + 0.64 + 0.25) / 4, found[PL_BRIER][0], 1e-15);
}

static void imputed_auc_equals_the_loop_over_pairs(void) {
    enum { N = 40 };
    double time[N], event[N], weight[N], chance[N], label[N], wins = 0, pairs = 0;
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t i = 0; i < N; i++) {
        time[i] = ceil(10 * pl_uniform(&rng)), event[i] = pl_uniform(&rng) < 0.5, weight[i] = pl_uniform(&rng);
        chance[i] = round(10 * pl_uniform(&rng)) / 10;
        label[i] = event[i] ? 1 : time[i] > 6 ? 0 : chance[i];
    }
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++) {
            double pair = weight[i] * label[i] * weight[j] * (1 - label[j]);
            wins += pair * (chance[i] > chance[j] ? 1 : chance[i] == chance[j] ? 0.5 : 0), pairs += pair;
        }
    pl_forecast forecast = {
        {.n = N, .time = time, .event = event, .weight = weight}, .susceptible = chance, .cutoff = 6};
    CHECK(score(&(pl_context){0}, forecast) == PL_OK);
    CHECK_NEAR(wins / pairs, found[PL_IMPUTED_AUC][0], 1e-13);
}

static void needs_a_case_and_a_control(void) {
    pl_forecast early = BY_HAND, late = BY_HAND, nobody = {.predicted = PREDICTED, .horizon = 1};
    early.horizon = 0.5, late.horizon = 5;
    const pl_forecast empty[] = {early, late, nobody};
    for (size_t k = 0; k < 3; k++) {
        CHECK(score(&(pl_context){0}, empty[k]) == PL_OK);
        CHECK(isnan(found[PL_HORIZON_AUC][0]) && isnan(found[PL_BRIER][0]));
    }
}

int main(void) {
    RUN(matches_a_case_worked_by_hand);
    RUN(counts_a_competing_event_as_a_control);
    RUN(counts_only_those_who_have_entered);
    RUN(imputed_auc_equals_the_loop_over_pairs);
    RUN(needs_a_case_and_a_control);
}
