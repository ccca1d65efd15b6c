#include "discover/saddlepoint.h"

#include "base/simd.h"

#include <cblas.h>
#include <gsl/gsl_cdf.h>
#include <lapacke.h>
#include <string.h>

enum { MOST_LEVELS = 10, MOST_STEPS = 60, MOST_HALVINGS = 30 };

/* Keeps the tilts finite where a batch has no carrier, or the carriers have the most extreme residuals of all. */
static const double RIDGE = 1e-3;

/* A value v has the log weight log_share + v (features . tilt) + v^2 tilt[0]. */
struct pl_saddlepoint {
    size_t n, rank, levels;
    double level[MOST_LEVELS], log_share[MOST_LEVELS];
    double log_arrangements; /* of the gene's values among the patients */
    double *value;           /* each patient's level */
    double *feature;         /* n x (rank + 1): the basis, then the residual, each with mean square 1 */
    double *predictor, *peak, *moment[5], *weighted;
    double *tilt, *trial, *step, *information, *null_tilt;
    double null_loglik, null_log_root;
};

pl_saddlepoint *pl_saddlepoint_open(pl_arena *arena, const pl_genes *genes) {
    size_t n = genes->n, size = genes->rank + 2;
    pl_saddlepoint *s = PL_NEW(arena, pl_saddlepoint, 1);
    double *rows = PL_NEW(arena, double, n *(2 * size + 6)), *small = PL_NEW(arena, double, size *(size + 4));
    if (arena->failed)
        return NULL;
    *s = (pl_saddlepoint){.n = n, .rank = genes->rank, .value = rows, .predictor = rows + n, .peak = rows + 2 * n};
    for (size_t k = 0; k < 5; k++)
        s->moment[k] = rows + (3 + k) * n;
    s->feature = rows + 8 * n;
    s->weighted = s->feature + (size - 1) * n;
    s->tilt = small, s->trial = small + size, s->step = small + 2 * size, s->null_tilt = small + 3 * size;
    s->information = small + 4 * size;
    cblas_daxpy((int)(n * genes->rank), sqrt((double)n), genes->basis, 1, s->feature, 1);
    return s;
}

/* The penalized log-likelihood of the gene's values. Leaves each patient's first four moments. */
PL_VECTORIZED static double evaluate(pl_saddlepoint *s, size_t size, const double *tilt) {
    size_t n = s->n;
    double *eta = s->predictor, *peak = s->peak, *total = s->moment[0];
    double *m1 = s->moment[1], *m2 = s->moment[2], *m3 = s->moment[3], *m4 = s->moment[4];
    cblas_dgemv(CblasColMajor, CblasNoTrans, (int)n, (int)size - 1, 1, s->feature, (int)n, tilt + 1, 1, 0, eta, 1);
    memset(total, 0, 5 * n * sizeof *total);
    for (size_t l = 0; l < s->levels; l++) {
        double v = s->level[l], base = s->log_share[l] + tilt[0] * v * v;
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            peak[i] = l == 0 || base + v * eta[i] > peak[i] ? base + v * eta[i] : peak[i];
    }
    for (size_t l = 0; l < s->levels; l++) {
        double v = s->level[l], base = s->log_share[l] + tilt[0] * v * v;
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            double weight = exp(base + v * eta[i] - peak[i]);
            total[i] += weight;
            m1[i] += weight * v;
            m2[i] += weight * v * v;
            m3[i] += weight * v * v * v;
            m4[i] += weight * v * v * v * v;
        }
    }
    double loglik = -RIDGE / 2 * cblas_ddot((int)size, tilt, 1, tilt, 1), bend = tilt[0];
    const double *x = s->value;
#pragma omp simd reduction(+ : loglik)
    for (size_t i = 0; i < n; i++) {
        double scale = 1 / total[i];
        loglik += x[i] * (eta[i] + bend * x[i]) - peak[i] - log(total[i]);
        m1[i] *= scale, m2[i] *= scale, m3[i] *= scale, m4[i] *= scale;
    }
    return loglik;
}

/* From the last evaluation: leaves Newton's step and the information's Cholesky factor, and returns the gain that the
 * step foresees. With two levels, the square is a line in the value and its tilt stays zero. */
PL_VECTORIZED static double newton_step(pl_saddlepoint *s, size_t size) {
    int n = (int)s->n, order = (int)size, features = order - 1;
    double *x = s->value, *m1 = s->moment[1], *m2 = s->moment[2], *m3 = s->moment[3], *m4 = s->moment[4];
    double *surprise = s->predictor, *spread = s->peak, *cross = s->moment[0], *gradient = s->trial;
    double bend_slope = 0, bend_variance = 0, bends = s->levels > 2;
#pragma omp simd reduction(+ : bend_slope, bend_variance)
    for (int i = 0; i < n; i++) {
        double variance = m2[i] - m1[i] * m1[i];
        surprise[i] = x[i] - m1[i];
        spread[i] = sqrt(variance > 0 ? variance : 0);
        cross[i] = m3[i] - m1[i] * m2[i];
        bend_slope += x[i] * x[i] - m2[i];
        bend_variance += m4[i] - m2[i] * m2[i];
    }
    for (size_t k = 0; k + 1 < size; k++) {
        const double *feature = s->feature + k * s->n;
        double *weighted = s->weighted + k * s->n;
#pragma omp simd
        for (int i = 0; i < n; i++)
            weighted[i] = feature[i] * spread[i];
    }
    double *information = s->information;
    memset(information, 0, size * size * sizeof *information);
    gradient[0] = bends * bend_slope;
    information[0] = bends * bend_variance;
    cblas_dgemv(CblasColMajor, CblasTrans, n, features, 1, s->feature, n, surprise, 1, 0, gradient + 1, 1);
    cblas_dgemv(CblasColMajor, CblasTrans, n, features, bends, s->feature, n, cross, 1, 0, information + 1, 1);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, features, n, 1, s->weighted, n, 0, information + size + 1,
                order);
    for (size_t k = 0; k < size; k++) {
        information[k * (size + 1)] += RIDGE;
        s->step[k] = gradient[k] -= RIDGE * s->tilt[k];
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', order, 1, information, order, s->step, order) != 0)
        return 0;
    return cblas_ddot(order, gradient, 1, s->step, 1) / 2;
}

/* Moves the tilt to the maximum, and gives the log of the root of the information's determinant there. */
static double maximize(pl_saddlepoint *s, size_t size, double *log_root) {
    double loglik = evaluate(s, size, s->tilt);
    for (int steps = 0; newton_step(s, size) > 1e-6 && steps < MOST_STEPS; steps++) {
        double reached = -INFINITY;
        for (int halvings = 0; !(reached >= loglik) && halvings < MOST_HALVINGS; halvings++) {
            for (size_t k = 0; k < size; k++)
                s->trial[k] = s->tilt[k] + ldexp(s->step[k], -halvings);
            reached = evaluate(s, size, s->trial);
        }
        memcpy(s->tilt, s->trial, size * sizeof *s->tilt);
        loglik = reached;
    }
    *log_root = 0;
    for (size_t k = 0; k < size; k++)
        *log_root += log(s->information[k * (size + 1)]);
    return loglik;
}

/* Rounds the scores to a few evenly spaced bins, each at its mean, and standardizes them. */
static void find_levels(pl_saddlepoint *s, const double *scores) {
    double low = scores[0], high = low, sum[MOST_LEVELS] = {0}, count[MOST_LEVELS] = {0}, n = (double)s->n, squares = 0;
    for (size_t i = 0; i < s->n; i++)
        low = scores[i] < low ? scores[i] : low, high = scores[i] > high ? scores[i] : high;
    double scale = (MOST_LEVELS - 0.001) / (high - low);
    for (size_t i = 0; i < s->n; i++) {
        int bin = (int)((scores[i] - low) * scale);
        sum[bin] += scores[i], count[bin]++;
    }
    for (int bin = 0; bin < MOST_LEVELS; bin++)
        squares += count[bin] > 0 ? sum[bin] * sum[bin] / count[bin] : 0;
    s->levels = 0;
    s->log_arrangements = lgamma_r(n + 1, &(int){0});
    for (int bin = 0; bin < MOST_LEVELS; bin++)
        if (count[bin] > 0) {
            s->level[s->levels] = sum[bin] *= sqrt(n / squares) / count[bin];
            s->log_share[s->levels++] = log(count[bin] / n);
            s->log_arrangements -= lgamma_r(count[bin] + 1, &(int){0});
        }
    for (size_t i = 0; i < s->n; i++)
        s->value[i] = sum[(int)((scores[i] - low) * scale)];
}

void pl_saddlepoint_prepare(pl_saddlepoint *s, const double *scores) {
    find_levels(s, scores);
    memset(s->tilt, 0, (s->rank + 2) * sizeof *s->tilt);
    s->null_loglik = maximize(s, s->rank + 1, &s->null_log_root);
    memcpy(s->null_tilt, s->tilt, (s->rank + 2) * sizeof *s->tilt);
}

double pl_saddlepoint_deviate(pl_saddlepoint *s, const double *residual) {
    size_t size = s->rank + 2;
    for (size_t i = 0; i < s->n; i++)
        s->feature[s->rank * s->n + i] = residual[i] * sqrt((double)s->n);
    memcpy(s->tilt, s->null_tilt, size * sizeof *s->tilt);
    double log_root, gain = maximize(s, size, &log_root) - s->null_loglik, tilt = s->tilt[size - 1];
    double w = sqrt(fmax(0, 2 * gain));
    /* Barndorff-Nielsen's correction is 0 / 0 at the centre, where it is not needed. */
    double deviate = w > 0.5 ? fmax(0, w + (log(fabs(tilt) / w) + log_root - s->null_log_root) / w) : w;
    /* No tail is lighter than one arrangement. */
    double lightest = fmax(exp(-s->log_arrangements), 1e-300);
    return copysign(fmin(deviate, gsl_cdf_ugaussian_Qinv(fmin(lightest, 0.5))), tilt);
}
