#include "failing_memory.h"
#include "plateau/transforms.h"

enum { N = 5 };

static const double VALUES[N] = {4, NAN, 0, 1, 100};
static const double *const COLUMN[] = {VALUES};
static const size_t TRAINING[] = {0, 1, 2, 3};

static pl_status learn_and_transform(pl_context *context, pl_arena *arena, void *data) {
    (void)arena, (void)data;
    const pl_columns columns = {1, COLUMN};
    const pl_rows rows = {4, TRAINING};
    const double shares[] = {1.0 / 6, 0.5, 5.0 / 6};
    double knots[3], scores[N];
    pl_summary summary;
    pl_status status = pl_summarize(context, columns, rows, &summary);
    if (status == PL_OK)
        status = pl_quantiles(context, columns, rows, 3, shares, (double *[]){knots});
    if (status == PL_OK)
        status = pl_normal_scores(context, N, columns, 3, shares, (pl_columns){1, (const double *[]){knots}},
                                  (double *[]){scores});
    if (status != PL_OK)
        return status;
    CHECK(summary.present == 3 && summary.min == 0 && summary.max == 4);
    CHECK_NEAR(5.0 / 3, summary.mean, 1e-15);
    CHECK_NEAR(1.0 / 3, summary.zeros, 1e-15);
    CHECK_NEAR(1, knots[1], 0);
    CHECK_NEAR(0.967421566101701, scores[0], 1e-12);
    CHECK(isnan(scores[1]) && scores[3] == 0 && scores[4] == scores[0]);
    return PL_OK;
}

static void learns_from_training_rows_or_reports_no_memory(void) {
    check_each_allocation_failing(learn_and_transform, NULL);
}

static void finds_gaps_and_infinite_cells(void) {
    bool incomplete[N] = {0};
    pl_cell cell =
        pl_find_gaps(N, (pl_columns){2, (const double *[]){VALUES, (double[N]){0, 0, -INFINITY}}}, incomplete);
    CHECK(cell.found && cell.column == 1 && cell.row == 2);
    CHECK(incomplete[1] && !incomplete[0] && !incomplete[2]);
}

int main(void) {
    RUN(learns_from_training_rows_or_reports_no_memory);
    RUN(finds_gaps_and_infinite_cells);
}
