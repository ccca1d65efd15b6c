/* With many rows, one column or one step is slow, so each must be followed by a chance to cancel. */
#include "knockoff/copula.h"
#include "knockoff_data.h"
#include "plateau/gmifs.h"
#include "plateau/transforms.h"

enum { N = 1 << 15, P = 8 };

static pl_arena arena;
static pl_knockoff_data data;
static size_t polls;

static bool count_poll(void *user, double done) {
    (void)user, (void)done;
    polls++;
    return true;
}

static bool refuse(void *user, double done) {
    (void)user, (void)done;
    return false;
}

static pl_context *counting(void) {
    static pl_context context = {.poll = count_poll};
    polls = 0;
    return &context;
}

static void transforms_poll_at_each_column(void) {
    size_t *row = PL_NEW(&arena, size_t, N);
    double **out = pl_new_columns(&arena, N, P);
    CHECK(row && out);
    pl_summary summaries[P];
    CHECK(pl_summarize(counting(), data.columns, (pl_rows){N, row}, summaries) == PL_OK && polls >= P);
    CHECK(pl_log2(counting(), N, data.columns, 100, NULL, out, &(pl_cell){0}) == PL_OK && polls >= P);
}

static void the_copula_polls_at_each_column(void) {
    pl_layout layout = layout_of(counting(), &arena, data);
    pl_copula copula;
    CHECK(pl_copula_score(counting(), &arena, &layout, data.columns, &copula) == PL_OK && polls >= P);
    CHECK(pl_copula_restore(counting(), &copula, (double *const *)copula.score) == PL_OK && polls >= P);
}

static pl_problem wide_problem(void) {
    enum { WIDE = 4096 };
    const double **columns = PL_NEW(&arena, const double *, WIDE), *constant = zeros(&arena, N);
    double *time = zeros(&arena, N), *event = zeros(&arena, N);
    CHECK(columns);
    for (size_t j = 0; j < WIDE; j++)
        columns[j] = j < P ? data.columns.column[j] : constant;
    for (size_t i = 0; i < N; i++) {
        time[i] = exp(columns[0][i]);
        event[i] = i % 2;
    }
    return (pl_problem){{.n = N, .time = time, .event = event}, .part[PL_LATENCY].candidates = {WIDE, columns}};
}

static void gmifs_polls_at_each_step_of_a_large_problem(void) {
    enum { STEPS = 20 };
    pl_problem problem = wide_problem();
    pl_gmifs_path path;
    pl_gmifs_settings settings = {STEPS, 0.001, 0, pl_model_named("extreme", "loglinear", "none")};
    CHECK(pl_gmifs(counting(), &arena, &settings, 1, &problem, &path) == PL_OK);
    CHECK(path.points == STEPS + 1 && polls >= STEPS);

    path.points = 0;
    pl_context cancelled = {.poll = refuse};
    CHECK(pl_gmifs(&cancelled, &arena, &settings, 1, &problem, &path) == PL_CANCELLED);
    CHECK(path.points == 0 && cancelled.message[0]);
}

int main(void) {
    data = chained_columns(&arena, N, P, 0.5, 0);
    RUN(transforms_poll_at_each_column);
    RUN(the_copula_polls_at_each_column);
    RUN(gmifs_polls_at_each_step_of_a_large_problem);
    pl_arena_free(&arena);
    return 0;
}
