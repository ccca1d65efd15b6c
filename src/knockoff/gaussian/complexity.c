/* Fits factors and a sparse precision to most rows of some columns, for more and more factors, and scores the other
 * rows. Factors alone would be the wrong test: they would chase the small clusters that the precision fits better. */
#include "knockoff/gaussian/complexity.h"

#include "knockoff/gaussian/factors.h"
#include "knockoff/gaussian/precision.h"

#include <cblas.h>
#include <lapacke.h>

enum { MOST_COLUMNS = 1536, MOST_HELD_OUT = 256, ROWS_PER_FACTOR = 5, COLUMNS_PER_FACTOR = 10, PATIENCE = 2 };

static const size_t COUNTS[] = {0, 1, 3, 6, 12, 24, 48};
enum { CHOICES = sizeof COUNTS / sizeof *COUNTS };

/* Real genes have heavy tails and many faint factors, so more pairs look linked by chance than normal theory allows.
 * Such links predict nothing, and only bring the knockoffs closer to the genes. */
enum { USUAL, STRICT, RULES };
static const double STRICTNESS[RULES] = {2, 5};

/* A link too many costs power, but one too few costs FDR. So the strict rule must win by this deviance a column. */
static const double CLEAR_GAIN = 0.01;

/* Added to each variance, so that one nearly collinear or nearly constant column cannot decide. */
static const double VARIANCE_FLOOR = 0.01;

typedef struct {
    pl_floats training;
    size_t freedom, held_out;
    size_t stride;
    float *known;     /* for each column, its held-out values and then its coordinates on the factors */
    double *whitened; /* the same after B and the variances have been applied */
    double *gram, *along;
} trial;

/* Returns the log-determinant of the covariance without factors. */
static double whiten(const trial *job, const pl_precision *precision, size_t used) {
    double log_determinant = 0;
    for (size_t j = 0; j < precision->p; j++) {
        const pl_regression *regression = &precision->regression[j];
        double variance = regression->variance + VARIANCE_FLOOR, *out = job->whitened + j * job->stride;
        double factor = 1 / sqrt(variance);
        log_determinant += log(variance);
        for (size_t i = 0; i < used; i++)
            out[i] = factor * job->known[j * job->stride + i];
        for (size_t k = 0; k < regression->count; k++) {
            const float *parent = job->known + regression->parent[k].other * job->stride;
            double slope = factor * regression->parent[k].slope;
#pragma omp simd
            for (size_t i = 0; i < used; i++)
                out[i] -= slope * parent[i];
        }
    }
    return log_determinant;
}

/* Minus twice the mean held-out log-likelihood under loadings * loadings' + P^-1, by Woodbury's identity. */
static double deviance(const trial *job, const pl_precision *precision, size_t factors) {
    int k = (int)factors, h = (int)job->held_out, p = (int)precision->p, stride = (int)job->stride;
    double log_determinant = whiten(job, precision, job->held_out + factors), squares = 0;
    for (size_t j = 0; j < precision->p; j++)
        squares += cblas_ddot(h, job->whitened + j * job->stride, 1, job->whitened + j * job->stride, 1);
    if (k > 0) {
        const double *loadings = job->whitened + h;
        double share = 1 / (double)job->freedom;
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, k, p, share, loadings, stride, 0, job->gram, k);
        for (int i = 0; i < k; i++)
            job->gram[i * k + i] += 1;
        if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', k, job->gram, k) != 0)
            return INFINITY;
        for (int i = 0; i < k; i++)
            log_determinant += 2 * log(job->gram[i * k + i]);
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, k, h, p, sqrt(share), loadings, stride, job->whitened,
                    stride, 0, job->along, k);
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, k, h, 1, job->gram, k, job->along,
                    k);
        squares -= cblas_ddot(k * h, job->along, 1, job->along, 1);
    }
    return log_determinant + squares / h;
}

/* The least deviance that a rule has reached, and at which of the counts. */
typedef struct {
    double least;
    size_t choice;
} record;

static bool improved_lately(record best, size_t choice) {
    return choice <= best.choice + PATIENCE;
}

/* Removes the factors that this choice adds to the last, and scores each rule that has improved lately. */
static pl_status try_count(pl_context *context, const trial *job, const pl_floats *scores, size_t choice,
                           record best[RULES]) {
    size_t before = choice > 0 ? COUNTS[choice - 1] : 0, count = COUNTS[choice];
    pl_floats added = {scores->n, count - before, scores->stride, pl_floats_column(scores, before)};
    pl_arena scratch = {0};
    pl_neighbours *neighbours = PL_NEW(&scratch, pl_neighbours, job->training.p);
    pl_status status =
        neighbours ? pl_remove_scores(context, &added, &job->training, job->known + job->held_out + before, job->stride)
                   : pl_out_of_memory(context);
    if (status == PL_OK)
        status = pl_find_neighbours(context, &job->training, job->training.n, neighbours);
    for (size_t rule = 0; status == PL_OK && rule < RULES; rule++) {
        if (!improved_lately(best[rule], choice))
            continue;
        pl_precision precision;
        status = pl_precision_fit(context, &scratch, &job->training, neighbours, job->freedom - count, STRICTNESS[rule],
                                  &precision);
        double found = status == PL_OK ? deviance(job, &precision, count) : INFINITY;
        if (found < best[rule].least)
            best[rule] = (record){found, choice};
    }
    pl_arena_free(&scratch);
    return status;
}

/* A Gaussian likelihood of raw expression values would be decided by a handful of outliers. */
static void clip(size_t n, const float *x, float *out) {
    const float most = 3;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] > most ? most : x[i] < -most ? -most : x[i];
}

static trial new_trial(pl_arena *arena, const pl_floats *matrix, size_t p, size_t freedom, size_t most) {
    size_t held_out = pl_smaller(freedom / 5, MOST_HELD_OUT), n = matrix->n - held_out;
    trial job = {.training = pl_floats_new(arena, n, p),
                 .freedom = freedom * n / matrix->n,
                 .held_out = held_out,
                 .stride = held_out + most,
                 .known = PL_NEW(arena, float, (held_out + most) * p),
                 .whitened = PL_NEW(arena, double, (held_out + most) * p),
                 .gram = PL_NEW(arena, double, (most * most)),
                 .along = PL_NEW(arena, double, (most * held_out))};
    for (size_t j = 0; !arena->failed && j < p; j++) {
        clip(n, pl_floats_column(matrix, j), pl_floats_column(&job.training, j));
        clip(held_out, pl_floats_column(matrix, j) + n, job.known + j * job.stride);
    }
    return job;
}

pl_status pl_choose_complexity(pl_context *context, const pl_floats *matrix, size_t freedom, pl_complexity *chosen) {
    size_t p = pl_smaller(matrix->p, MOST_COLUMNS),
           most = pl_smaller(freedom / ROWS_PER_FACTOR, p / COLUMNS_PER_FACTOR);
    size_t choices = 1;
    while (choices < CHOICES && COUNTS[choices] <= most)
        choices++;
    *chosen = (pl_complexity){0, STRICTNESS[USUAL]};
    if (choices == 1)
        return PL_OK;
    most = COUNTS[choices - 1];
    pl_arena scratch = {0};
    trial job = new_trial(&scratch, matrix, p, freedom, most);
    pl_floats scores;
    pl_status status = scratch.failed ? pl_out_of_memory(context)
                                      : pl_principal_scores(context, &scratch, &job.training, most, &scores);
    record best[RULES] = {{INFINITY, 0}, {INFINITY, 0}};
    for (size_t c = 0; status == PL_OK && c < choices; c++)
        if (improved_lately(best[USUAL], c) || improved_lately(best[STRICT], c))
            status = try_count(context, &job, &scores, c, best);
    size_t rule = best[STRICT].least < best[USUAL].least - CLEAR_GAIN * (double)p ? STRICT : USUAL;
    *chosen = (pl_complexity){COUNTS[best[rule].choice], STRICTNESS[rule]};
    pl_arena_free(&scratch);
    return status;
}
