/* How close GMIFS's kernels come to what this processor can do, as a Markdown table. */
#include "base/products.h"
#include "base/simd.h"
#include "likelihood/likelihood.h"
#include "plateau/random.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROWS = 480, MOST_COLUMNS = 200000 };

typedef struct {
    size_t columns;
    int16_t *matrix;
    uint32_t *list;
    float *product;
    pl_clock clock;
    pl_likelihood *likelihood;
    pl_predictors predictors;
} workload;

/* Calls a second, at the best of five tries. */
static double rate_of(void (*kernel)(workload *), workload *work) {
    double best = 0;
    for (int try = 0; try < 5; try++) {
        clock_t started = clock();
        double calls = 0;
        for (long batch = 1; clock() - started < CLOCKS_PER_SEC / 10; calls += (double)batch, batch *= 2)
            for (long call = 0; call < batch; call++)
                kernel(work);
        best = fmax(best, calls * CLOCKS_PER_SEC / (double)(clock() - started));
    }
    return best;
}

static void multiply(workload *work) {
    pl_products_version(0)(ROWS, work->matrix, work->matrix, work->columns, work->list, work->product);
}

/* The C library's search for a byte that is not there does nothing but read. */
static void only_read(workload *work) {
    work->product[0] = memchr(work->matrix, 0x55, work->columns * ROWS * sizeof(int16_t)) ? 1 : 0;
}

static void evaluate(workload *work) {
    work->likelihood->call->evaluate(work->likelihood, work->predictors, (double[]){0, 1});
}

/* The three exponentials and one logarithm that a row's likelihood needs. */
PL_VECTORIZED static void only_transcend(workload *work) {
    const double *in = work->likelihood->weight;
    double *out = work->likelihood->rows.value;
    for (int pass = 0; pass < 3; pass++)
#pragma omp simd
        for (size_t i = 0; i < ROWS; i++)
            out[i] = exp(in[i]);
#pragma omp simd
    for (size_t i = 0; i < ROWS; i++)
        out[i] = log(in[i]);
}

static void print_row(const char *kernel, const char *unit, double ours, const char *limit, double most) {
    printf("| %s | %.3g %s | %s | %.3g %s | %.0f%% |\n", kernel, ours, unit, limit, most, unit, 100 * ours / most);
}

static bool prepare(workload *work, pl_arena *arena) {
    work->matrix = PL_NEW(arena, int16_t, (size_t)ROWS * MOST_COLUMNS);
    work->list = PL_NEW(arena, uint32_t, MOST_COLUMNS);
    work->product = PL_NEW(arena, float, MOST_COLUMNS);
    double *time = PL_NEW(arena, double, ROWS), *event = PL_NEW(arena, double, ROWS);
    if (arena->failed)
        return false;
    memset(work->matrix, 1, (size_t)ROWS * MOST_COLUMNS * sizeof(int16_t));
    for (uint32_t j = 0; j < MOST_COLUMNS; j++)
        work->list[j] = j;
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t i = 0; i < ROWS; i++) {
        event[i] = i % 3 > 0;
        time[i] = -log(pl_uniform(&rng)) * (event[i] ? 1 : 5);
    }
    pl_outcome outcome = {.n = ROWS, .time = time, .event = event};
    pl_model model = pl_model_named("extreme", "loglinear", "mixture");
    work->clock = pl_clock_of(&model, &outcome);
    work->predictors = pl_predictors_new(arena, ROWS);
    return pl_likelihood_open(&(pl_context){0}, arena, &work->clock, &outcome, (pl_likelihood_options){0},
                              &work->likelihood) == PL_OK;
}

int main(void) {
    static const size_t columns[] = {176, MOST_COLUMNS};
    static const char *const names[] = {"Scores of a shortlist, 176 columns", "Scores of all 200,000 columns"};
    pl_arena arena = {0};
    workload work = {0};
    if (!prepare(&work, &arena))
        return 1;
    puts("\n| Kernel, 480 rows | Speed | Limit | Its speed | Share |\n|---|---|---|---|---|");
    for (size_t size = 0; size < 2; size++) {
        work.columns = columns[size];
        double gigabytes = 1e-9 * (double)(work.columns * ROWS * sizeof(int16_t));
        print_row(names[size], "GB/s", gigabytes * rate_of(multiply, &work), "reading the same bytes",
                  gigabytes * rate_of(only_read, &work));
    }
    print_row("Likelihood and derivatives", "million rows/s", 1e-6 * ROWS * rate_of(evaluate, &work),
              "its three `exp` and one `log` alone", 1e-6 * ROWS * rate_of(only_transcend, &work));
    pl_arena_free(&arena);
    return 0;
}
