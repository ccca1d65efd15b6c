#include "base/products.h"
#include "cohort.h"
#include "failing_memory.h"
#include "plateau/gmifs.h"
#include "plateau/random.h"
#include "solve/regression.h"

enum { N = 90, P = 300, STEPS = 1500 };

/* With an outlier in a held-out row. */
static pl_problem cohort(void) {
    pl_problem problem = draw_cohort(N, P, 7);
    values[3][0] = 1e5;
    problem.held_out = held_out;
    problem.criterion = PL_BY_CURE_C;
    problem.cutoff = 5;
    return problem;
}

static pl_moments training_moments(const double *x) {
    double kept[N];
    size_t count = 0;
    for (size_t i = 0; i < N; i++)
        if (!held_out[i])
            kept[count++] = x[i];
    return pl_column_moments(count, kept);
}

/* Scores every column, and sets the change for the best. */
static double dense_move(const double *residual, double *change, const pl_moments *moments) {
    double best = 0;
    size_t chosen = 0;
    for (size_t j = 0; j < P; j++) {
        double score = 0;
        for (size_t i = 0; i < N && moments[j].sd > 0; i++)
            score += (values[j][i] - moments[j].mean) / moments[j].sd * residual[i];
        if (fabs(score) > fabs(best)) {
            best = score;
            chosen = j;
        }
    }
    for (size_t i = 0; i < N; i++)
        change[i] = copysign(0.005, best) * (values[chosen][i] - moments[chosen].mean) / moments[chosen].sd;
    return copysign((double)chosen + 1, best);
}

static void screened_path_makes_the_moves_of_a_dense_one(void) {
    pl_problem problem = cohort();
    pl_gmifs_settings settings = {STEPS, 0.005, 0, pl_model_named("extreme", "loglinear", "mixture")};
    pl_context context = {.threads = 1};
    pl_arena arena = {0};
    pl_gmifs_path path;
    pl_moments moments[P];
    for (size_t j = 0; j < P; j++)
        moments[j] = training_moments(values[j]);
    CHECK(pl_gmifs(&context, &arena, &settings, 1, &problem, &path) == PL_OK && path.points == STEPS + 1);
    pl_clock clock = pl_clock_of(&settings.model, &problem.outcome);
    pl_regression *dense = NULL;
    CHECK(pl_regression_open(&context, &arena, &problem, &clock, &dense) == PL_OK);
    pl_predictors change = pl_predictors_new(&arena, N);
    CHECK(pl_regression_maximize(NULL, dense) == PL_NEWTON_CONVERGED);
    for (size_t step = 1; step <= STEPS; step++) {
        for (int p = 0; p < PL_PARTS; p++)
            CHECK(dense_move(dense->likelihood->rows.slope.part[p], change.part[p], moments) == path.move[p][step]);
        CHECK(pl_regression_shift(dense, change));
    }
    CHECK_NEAR(dense->newton.reached, path.loglik[STEPS], 1e-8);
    pl_arena_free(&arena);
}

static void every_version_of_the_products_is_within_its_bound(void) {
    enum { LENGTH = 96, COLUMNS = 11, LISTED = 13 };
    int16_t matrix[COLUMNS][LENGTH];
    uint32_t list[2 * PL_PRODUCTS_AT_ONCE] = {0};
    pl_rng rng;
    pl_rng_open(&rng, 2, 0);
    for (size_t i = 0; i < COLUMNS * LENGTH; i++)
        matrix[i / LENGTH][i % LENGTH] =
            (int16_t)(i / LENGTH == 3 ? INT16_MAX : (2 * pl_uniform(&rng) - 1) * INT16_MAX);
    for (uint32_t k = 0; k < LISTED; k++)
        list[k] = 7 * k % COLUMNS;
    for (size_t rank = 0; pl_products_version(rank); rank++) {
        float product[2 * PL_PRODUCTS_AT_ONCE];
        pl_products_version(rank)(LENGTH, (const int16_t *)matrix, matrix[3], LISTED, list, product);
        for (size_t k = 0; k < LISTED; k++) {
            double expected = 0, squares = 0;
            for (size_t i = 0; i < LENGTH; i++) {
                expected += matrix[list[k]][i] * matrix[3][i];
                squares += matrix[list[k]][i] * matrix[list[k]][i];
            }
            CHECK_NEAR(expected, product[k], pl_products_error(LENGTH) * sqrt(squares * LENGTH) * INT16_MAX);
        }
    }
}

static pl_status two_short_paths(pl_context *context, pl_arena *arena, void *data) {
    pl_problem problems[2] = {*(pl_problem *)data, *(pl_problem *)data};
    problems[1].held_out = NULL;
    problems[1].part[PL_LATENCY].candidates.count = 10;
    pl_gmifs_path paths[2];
    return pl_gmifs(context, arena,
                    &(pl_gmifs_settings){5, 0.001, 0, pl_model_named("extreme", "loglinear", "mixture")}, 2, problems,
                    paths);
}

static void survives_each_allocation_failing(void) {
    pl_problem problem = cohort();
    check_each_allocation_failing(two_short_paths, &problem);
}

int main(void) {
    RUN(screened_path_makes_the_moves_of_a_dense_one);
    RUN(every_version_of_the_products_is_within_its_bound);
    RUN(survives_each_allocation_failing);
    return 0;
}
