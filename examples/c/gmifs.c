/* Calls the C library directly: simulates a cohort in which one gene of 50 matters, and fits a GMIFS path to it.
 *
 *     cc gmifs.c $(pkg-config --cflags --libs plateau) && ./a.out
 */
#include <math.h>
#include <plateau/gmifs.h>
#include <plateau/random.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATIENTS = 400, GENES = 50, TRUE_GENE = 7 };

static double genes[GENES][PATIENTS], times[PATIENTS], events[PATIENTS];

static void simulate(void) {
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (int i = 0; i < PATIENTS; i++) {
        for (int j = 0; j < GENES; j++)
            genes[j][i] = pl_normal(&rng);
        bool susceptible = pl_uniform(&rng) < 1 / (1 + exp(-0.5 - 1.5 * genes[TRUE_GENE - 1][i]));
        double relapse = -log(pl_uniform(&rng)), follow_up = 5 + 5 * pl_uniform(&rng);
        events[i] = susceptible && relapse < follow_up;
        times[i] = events[i] ? relapse : follow_up;
    }
}

int main(void) {
    simulate();
    const double *columns[GENES];
    for (int j = 0; j < GENES; j++)
        columns[j] = genes[j];
    pl_problem problem = {.outcome = {.n = PATIENTS, .time = times, .event = events}};
    problem.part[PL_INCIDENCE].candidates = (pl_columns){GENES, columns};
    pl_gmifs_settings settings = {
        .steps = 500, .epsilon = 0.001, .tolerance = 1e-5, .model = pl_model_named("extreme", "loglinear", "mixture")};

    pl_context context;
    pl_arena arena = {0};
    pl_gmifs_path path;
    pl_context_open(&context, 0);
    pl_status status = pl_gmifs(&context, &arena, &settings, 1, &problem, &path);
    if (status == PL_OK)
        printf("Gene %.0f enters first; the log-likelihood rises from %.1f to %.1f.\n",
               fabs(path.move[PL_INCIDENCE][1]), path.loglik[0], path.loglik[path.points - 1]);
    else
        fprintf(stderr, "%s\n", context.message);
    pl_arena_free(&arena);
    pl_context_close(&context);
    return status == PL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
