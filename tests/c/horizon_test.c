#include "failing_memory.h"
#include "plateau/horizon.h"

/* The censoring at time 2 follows the event there, and leaves 3 of 4. So the cases weigh 1, 1 and 4/3, and the two
 * controls 4/3 each. */
static const double TIME[] = {2, 5, 1, 3, 2, 4}, EVENT[] = {0, 0, 1, 1, 1, 1};
static const double PREDICTED[] = {0.99, 0.1, 0.9, 0.2, 0.5, 0.5};

static pl_status score_by_hand(pl_context *context, pl_arena *arena, void *data) {
    (void)data;
    pl_forecast_scores scores;
    pl_status status = pl_score_forecast(context, arena, (pl_forecast){6, TIME, EVENT, PREDICTED, 3}, &scores);
    if (status != PL_OK)
        return status;
    CHECK_NEAR((1 + 0.75 + 4.0 / 3 * 0.5) / (10.0 / 3), scores.auc, 1e-15);
    CHECK_NEAR((0.01 + 0.25 + 4.0 / 3 * (0.64 + 0.01 + 0.25)) / 6, scores.brier, 1e-15);
    CHECK_NEAR(1 - 5.0 / 6 * 4 / 5 * 2 / 3, scores.observed, 1e-15);
    CHECK(scores.points == 6 && scores.false_positive[5] == 1 && scores.true_positive[5] == 1);
    return PL_OK;
}

static void matches_a_case_worked_by_hand(void) {
    check_each_allocation_failing(score_by_hand, NULL);
}

static void needs_a_case_and_a_control(void) {
    pl_context context = {0};
    pl_arena arena = {0};
    const pl_forecast empty[] = {{6, TIME, EVENT, PREDICTED, 0.5}, {6, TIME, EVENT, PREDICTED, 5}, {.horizon = 1}};
    for (size_t k = 0; k < 3; k++) {
        pl_forecast_scores scores;
        CHECK(pl_score_forecast(&context, &arena, empty[k], &scores) == PL_OK);
        CHECK(isnan(scores.auc) && isnan(scores.brier) && scores.points == 0);
    }
    pl_arena_free(&arena);
}

int main(void) {
    RUN(matches_a_case_worked_by_hand);
    RUN(needs_a_case_and_a_control);
}
