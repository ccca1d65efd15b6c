#include "cohort.h"
#include "failing_memory.h"
#include "penalized/terms.h"
#include "plateau/random.h"

enum { N = 70, P = 60, POINTS = 12 };

static double lambda[PL_PARTS][POINTS];
static const pl_part NO_PART;

/* With tied times. */
static pl_penalized_job cohort(const char *baseline, bool cure) {
    pl_problem problem = draw_cohort(N, P, 11);
    for (size_t i = 0; i < N; i++)
        time_of[i] = ceil(10 * time_of[i]);
    if (!cure)
        problem.part[PL_INCIDENCE] = NO_PART;
    for (size_t k = 0; k < POINTS; k++)
        lambda[PL_INCIDENCE][k] = lambda[PL_LATENCY][k] = 0.3 * pow(0.8, (double)k);
    return (pl_penalized_job){.problem = problem,
                              .model = pl_model_named("extreme", baseline, cure ? "mixture" : "none"),
                              .penalty = {PL_ELASTIC_NET, 1, 3},
                              .points = POINTS,
                              .run_length = POINTS,
                              .lambda = {lambda[PL_INCIDENCE], lambda[PL_LATENCY]},
                              .most_candidates = 2 * P,
                              .most_iterations = 1000,
                              .tolerance = 1e-9};
}

/* A threshold a hair under each candidate's exact score must bring it onto the watch list. */
static void coarse_scores_miss_no_one(void) {
    pl_penalized_job job = cohort("loglinear", true);
    pl_context context = {0};
    pl_arena arena = {0};
    pl_terms terms;
    size_t row[N];
    for (size_t i = 0; i < N; i++)
        row[i] = i;
    CHECK(pl_terms_open(&terms, &context, &arena, &job, N, row) == PL_OK);
    pl_predictors residual = pl_predictors_new(&arena, N);
    pl_rng rng;
    pl_rng_open(&rng, 5, 0);
    for (int draw = 0; draw < 200; draw++) {
        for (size_t i = 0; i < N; i++)
            residual.part[PL_LATENCY][i] = pow(pl_normal(&rng), 1 + draw % 5) * 1e-3;
        double largest = pl_terms_largest_score(&terms, PL_LATENCY, residual.part[PL_LATENCY]), found = 0;
        CHECK(pl_terms_watch(&terms, residual, &(pl_watch_rule){{1, largest * (1 - 1e-12)}, 1e-300, {1, 1}, false}));
        for (size_t k = 0; k < terms.watched; k++)
            found = fmax(found,
                         fabs(pl_inner_product(pl_whole_lines(N), terms.watch[k]->x, residual.part[PL_LATENCY])) / N);
        CHECK_NEAR(largest, found, 1e-12 * largest);
        CHECK(terms.watched < 6);
    }
    pl_arena_free(&arena);
}

/* Stops one fit after 1, 2, 3... iterations. The first job is C-Mix's. */
static void the_objective_never_rises(void) {
    pl_penalized_job jobs[] = {cohort("exponential", true), cohort("loglinear", true), cohort("step", true)};
    jobs[0].problem.part[PL_LATENCY] = NO_PART;
    const double penalty = 0.04, alpha = 0.9;
    for (pl_penalized_job *job = jobs; job < jobs + 3; job++) {
        job->points = job->run_length = 1;
        job->lambda[PL_INCIDENCE] = job->lambda[PL_LATENCY] = &penalty;
        job->penalty.alpha = alpha;
        double last = INFINITY;
        bool converged = false;
        for (job->most_iterations = 1; !converged; job->most_iterations++) {
            pl_context context = {.threads = 1};
            pl_arena arena = {0};
            pl_penalized_path path;
            CHECK(pl_penalized_paths(&context, &arena, 1, job, &path) == PL_OK);
            double objective = -path.point->loglik / N;
            for (const pl_coefficient *c = path.point->coefficient; c < path.point->coefficient + path.point->count;
                 c++)
                if (c->column > 0)
                    objective += penalty * (alpha * fabs(c->value) + (1 - alpha) * c->value * c->value / 2);
            CHECK(objective <= last + 1e-11 && job->most_iterations < 500);
            last = objective;
            converged = path.point->converged;
            pl_arena_free(&arena);
        }
        CHECK(job->most_iterations > 5);
    }
}

static pl_status fit_paths(pl_context *context, pl_arena *arena, void *jobs) {
    pl_penalized_path paths[3];
    return pl_penalized_paths(context, arena, 3, jobs, paths);
}

static void survives_each_failed_allocation(void) {
    pl_penalized_job jobs[] = {cohort("loglinear", true), cohort("step", true), cohort("step", false)};
    jobs[0].problem.held_out = jobs[1].problem.held_out = held_out;
    jobs[0].problem.criterion = PL_BY_CURE_C;
    jobs[1].penalty = (pl_penalty){PL_MCP, 1, 8};
    jobs[1].sign_penalty = 0.01;
    jobs[1].points = 6, jobs[1].run_length = 3;
    jobs[2].points = jobs[2].run_length = 2;
    jobs[2].covariance = true;
    check_each_allocation_failing(fit_paths, jobs);
}

static bool cancel_soon(void *polls, double done) {
    (void)done;
    return ++*(int *)polls < 10;
}

static void stops_when_cancelled(void) {
    pl_penalized_job jobs[] = {cohort("step", true), cohort("step", true), cohort("step", true)};
    int polls = 0;
    pl_context context = {.threads = 1, .poll = cancel_soon, .user = &polls};
    pl_arena arena = {0};
    CHECK(fit_paths(&context, &arena, jobs) == PL_CANCELLED && polls == 10);
    pl_arena_free(&arena);
}

int main(void) {
    RUN(coarse_scores_miss_no_one);
    RUN(the_objective_never_rises);
    RUN(survives_each_failed_allocation);
    RUN(stops_when_cancelled);
    return 0;
}
