#include "cohort.h"
#include "failing_memory.h"
#include "penalized/kernels.h"
#include "penalized/sample.h"
#include "penalized/terms.h"
#include "plateau/random.h"

#include <string.h>

enum { N = 70, P = 60, POINTS = 12 };

static double lambda[PL_PARTS][POINTS];
static const pl_part NO_PART;

/* With tied times. */
static pl_penalized_job cohort(pl_baseline_kind baseline, bool cure) {
    pl_problem problem = draw_cohort(N, P, 11);
    for (size_t i = 0; i < N; i++)
        time_of[i] = ceil(10 * time_of[i]);
    if (!cure)
        problem.part[PL_INCIDENCE] = NO_PART;
    for (size_t k = 0; k < POINTS; k++)
        lambda[PL_INCIDENCE][k] = lambda[PL_LATENCY][k] = 0.3 * pow(0.8, (double)k);
    return (pl_penalized_job){.problem = problem,
                              .baseline = baseline,
                              .cure = cure,
                              .penalty = {PL_ELASTIC_NET, 1, 3},
                              .points = POINTS,
                              .run_length = POINTS,
                              .lambda = {lambda[PL_INCIDENCE], lambda[PL_LATENCY]},
                              .most_candidates = 2 * P,
                              .most_iterations = 1000,
                              .tolerance = 1e-9};
}

/* Scores and curvature of the likelihood, with its baseline maximized out, against central differences. */
static void check_derivatives(pl_baseline_kind baseline, bool cure, int part) {
    pl_penalized_job job = cohort(baseline, cure);
    job.tolerance = 1e-13;
    pl_context context = {0};
    pl_arena arena = {0};
    pl_sample sample;
    CHECK(pl_sample_open(&sample, &context, &arena, &job, true) == PL_OK);
    pl_predictors at = pl_predictors_new(&arena, N), curved = pl_predictors_new(&arena, N);
    double direction[N], residual[2][PL_PARTS][N], loglik[2], step = 1e-4, slope = 0;
    pl_rng rng;
    pl_rng_open(&rng, 3, 0);
    for (size_t i = 0; i < N; i++) {
        at.part[PL_INCIDENCE][i] = 0.5 + pl_normal(&rng);
        at.part[PL_LATENCY][i] = 0.5 * pl_normal(&rng);
        direction[i] = pl_normal(&rng);
    }
    pl_family_evaluate(sample.family, at);
    pl_family_curve(sample.family, part, direction, curved);
    for (size_t i = 0; i < N; i++)
        slope += direction[i] * pl_family_residuals(sample.family).part[part][i];
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < N; i++)
            at.part[part][i] += (side == 0 ? -step : 2 * step) * direction[i];
        loglik[side] = pl_family_evaluate(sample.family, at);
        for (int other = 0; other < PL_PARTS; other++)
            memcpy(residual[side][other], pl_family_residuals(sample.family).part[other], sizeof direction);
    }
    CHECK_NEAR((loglik[1] - loglik[0]) / (2 * step), slope, 1e-6);
    for (int other = 0; other < PL_PARTS; other++)
        for (size_t i = 0; i < N; i++)
            CHECK_NEAR((residual[0][other][i] - residual[1][other][i]) / (2 * step), curved.part[other][i], 1e-5);
    pl_arena_free(&arena);
}

static void derivatives_match_finite_differences(void) {
    for (pl_baseline_kind baseline = PL_WEIBULL_BASELINE; baseline <= PL_COX_BASELINE; baseline++) {
        check_derivatives(baseline, true, PL_INCIDENCE);
        check_derivatives(baseline, true, PL_LATENCY);
        check_derivatives(baseline, false, PL_LATENCY);
    }
}

/* A threshold a hair under each candidate's exact score must bring it onto the watch list. */
static void coarse_scores_miss_no_one(void) {
    pl_penalized_job job = cohort(PL_WEIBULL_BASELINE, true);
    pl_context context = {0};
    pl_arena arena = {0};
    pl_sample sample;
    pl_terms terms;
    CHECK(pl_sample_open(&sample, &context, &arena, &job, true) == PL_OK);
    CHECK(pl_terms_open(&terms, &context, &arena, &job, N, sample.row) == PL_OK);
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
    pl_penalized_job jobs[] = {cohort(PL_EXPONENTIAL_BASELINE, true), cohort(PL_WEIBULL_BASELINE, true),
                               cohort(PL_COX_BASELINE, true)};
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
    pl_penalized_job jobs[] = {cohort(PL_WEIBULL_BASELINE, true), cohort(PL_COX_BASELINE, true),
                               cohort(PL_COX_BASELINE, false)};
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
    pl_penalized_job jobs[] = {cohort(PL_COX_BASELINE, true), cohort(PL_COX_BASELINE, true),
                               cohort(PL_COX_BASELINE, true)};
    int polls = 0;
    pl_context context = {.threads = 1, .poll = cancel_soon, .user = &polls};
    pl_arena arena = {0};
    CHECK(fit_paths(&context, &arena, jobs) == PL_CANCELLED && polls == 10);
    pl_arena_free(&arena);
}

int main(void) {
    RUN(derivatives_match_finite_differences);
    RUN(coarse_scores_miss_no_one);
    RUN(the_objective_never_rises);
    RUN(survives_each_failed_allocation);
    RUN(stops_when_cancelled);
    return 0;
}
