#include "check.h"
#include "plateau/metrics.h"
#include "plateau/random.h"

enum { N = 60 };
static const double CUTOFF = 6;
static double time_of[N], event[N], risk[N], susceptible[N];

static double label(size_t i) {
    return event[i] ? 1 : time_of[i] > CUTOFF ? 0 : susceptible[i];
}

static double credit(double a, double b) {
    return a > b ? 1 : a == b ? 0.5 : 0;
}

static double all_pairs_c(bool weighted) {
    double wins = 0, pairs = 0;
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            if (event[i] && (time_of[i] < time_of[j] || (time_of[i] == time_of[j] && !event[j]))) {
                wins += (weighted ? label(j) : 1) * credit(risk[i], risk[j]);
                pairs += weighted ? label(j) : 1;
            }
    return wins / pairs;
}

static double all_pairs_auc(void) {
    double wins = 0, pairs = 0;
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++) {
            wins += label(i) * (1 - label(j)) * credit(susceptible[i], susceptible[j]);
            pairs += label(i) * (1 - label(j));
        }
    return wins / pairs;
}

/* Risks drift, jump and fall into ties, so that updates and fresh counts follow each other in every order. */
static void metrics_equal_all_pairs_loops_along_a_path(void) {
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t i = 0; i < N; i++) {
        time_of[i] = ceil(10 * pl_uniform(&rng));
        event[i] = pl_uniform(&rng) < 0.6;
    }
    pl_arena arena = {0};
    pl_ranking *ranking = pl_ranking_new(&arena, N, time_of, event, CUTOFF);
    for (int step = 0; step < 300; step++) {
        for (size_t i = 0; i < N; i++) {
            risk[i] += (step % 17 == 3 ? -2 * risk[i] : 0) + 0.1 * pl_normal(&rng);
            risk[i] = step % 11 == 0 ? round(risk[i]) : risk[i];
            susceptible[i] = round(10 * pl_uniform(&rng)) / 10;
        }
        CHECK_NEAR(all_pairs_c(false), pl_concordance(ranking, risk, NULL), 1e-13);
        CHECK_NEAR(all_pairs_c(true), pl_concordance(ranking, risk, susceptible), 1e-13);
        if (step % 7 == 0)
            CHECK_NEAR(all_pairs_auc(), pl_imputed_auc(ranking, susceptible), 1e-13);
    }
    pl_arena_free(&arena);
}

static void tied_times_worked_by_hand(void) {
    pl_arena arena = {0};
    pl_ranking *ranking = pl_ranking_new(&arena, 5, (double[]){1, 2, 2, 2, 3}, (double[]){1, 1, 1, 0, 0}, 5);
    CHECK(pl_concordance(ranking, (double[]){5, 4, 1, 3, 2}, NULL) == 0.75);
    pl_arena_free(&arena);
}

int main(void) {
    RUN(metrics_equal_all_pairs_loops_along_a_path);
    RUN(tied_times_worked_by_hand);
    return 0;
}
