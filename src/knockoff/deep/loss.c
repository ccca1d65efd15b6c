#include "knockoff/deep/loss.h"

#include "base/simd.h"

#include <cblas.h>
#include <string.h>

enum { HALF = PL_BATCH_COLUMNS, WHOLE = 2 * PL_BATCH_COLUMNS };

/* The Gaussian knockoffs already match the second moments, so that term only has to hold them in place. */
static const double MOMENTS_WEIGHT = 0.03, SIZES_WEIGHT = 0.3, CORRELATION_WEIGHT = 1;

double pl_total_loss(pl_machine_loss loss) {
    return loss.mmd_full + loss.mmd_partial + MOMENTS_WEIGHT * loss.moments + SIZES_WEIGHT * loss.sizes +
           CORRELATION_WEIGHT * loss.correlation;
}

/* The mean kernel between each row and the other rows with some columns swapped. Adds its derivative, times the weight,
 * to the slopes. The kernel is a sum of four Gaussians, each half as wide as the last and so its fourth power. */
PL_VECTORIZED static double mean_kernel(pl_batch *batch, uint64_t swapped, double weight) {
    size_t rows = batch->rows;
    double rate = 1 / (8 * (double)batch->columns), length[PL_BATCH_ROWS], pairs = (double)(rows * (rows - 1)), sum = 0;
    pl_pair_row other[PL_BATCH_ROWS] = {0};
    for (size_t i = 0; i < rows; i++) {
        for (size_t a = 0; a < WHOLE; a++)
            other[i][a] = batch->pair[i][swapped >> a % HALF & 1 ? (a + HALF) % WHOLE : a];
        length[i] = cblas_ddot(WHOLE, other[i], 1, other[i], 1);
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)rows, WHOLE, 2, *batch->pair, WHOLE, *other,
                WHOLE, 0, batch->kernel, (int)rows);
    double factor = 4 * weight * rate / pairs;
    for (size_t i = 0; i < rows; i++) {
        double *kernel = batch->kernel + i * rows, steepness = 0;
        kernel[i] = -700 / rate; /* a row is not compared with itself */
#pragma omp simd reduction(+ : sum, steepness)
        for (size_t j = 0; j < rows; j++) {
            double exponent = rate * (kernel[j] - length[i] - length[j]);
            /* The floor keeps the highest power away from slow subnormal numbers. */
            double a = exp(exponent > -10 ? exponent : -10), b = a * a * (a * a), c = b * b * (b * b);
            double d = c * c * (c * c);
            sum += a + b + c + d;
            steepness += kernel[j] = exponent > -10 ? a + 4 * b + 16 * c + 64 * d : 0;
        }
        for (size_t a = 0; a < HALF; a++)
            batch->slope[i][a] -= factor * steepness * batch->pair[i][HALF + a];
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, HALF, (int)rows, factor, batch->kernel, (int)rows,
                *other + HALF, WHOLE, 1, *batch->slope, HALF);
    return sum / pairs;
}

/* What one row adds to the gaps in the means, in cov(knockoffs), and off the diagonal of cov(columns, knockoffs). */
typedef struct {
    double mean[HALF], within[HALF][HALF], across[HALF][HALF];
} moment_gaps;

PL_INLINE void find_gaps(const double *x, const double *k, moment_gaps *gaps) {
    for (size_t a = 0; a < HALF; a++) {
        gaps->mean[a] = k[a] - x[a];
        for (size_t b = 0; b < HALF; b++) {
            gaps->within[a][b] = k[a] * k[b] - x[a] * x[b];
            gaps->across[a][b] = x[a] * (k[b] - x[b]);
        }
        gaps->across[a][a] = 0;
    }
}

/* The product of each row's gaps with the sum of the other rows' estimates the squared gaps without bias.
 * rate is the derivative of each knockoff's feature, times the term's weight. */
PL_VECTORIZED static double match_moments(pl_batch *batch, pl_pair_row *feature, pl_pair_row *rate) {
    size_t rows = batch->rows;
    moment_gaps total = {0}, own;
    for (size_t i = 0; i < rows; i++) {
        find_gaps(feature[i], feature[i] + HALF, &own);
        for (size_t a = 0; a < HALF; a++) {
            total.mean[a] += own.mean[a];
            for (size_t b = 0; b < HALF; b++) {
                total.within[a][b] += own.within[a][b];
                total.across[a][b] += own.across[a][b];
            }
        }
    }
    double scale = 1 / (double)(rows * (rows - 1) * batch->columns), sum = 0;
    for (size_t i = 0; i < rows; i++) {
        const double *x = feature[i], *k = x + HALF;
        find_gaps(x, k, &own);
        for (size_t b = 0; b < HALF; b++) {
            double slope = total.mean[b] - own.mean[b];
            sum += slope * own.mean[b];
            for (size_t a = 0; a < HALF; a++) {
                double within = total.within[a][b] - own.within[a][b], across = total.across[a][b] - own.across[a][b];
                sum += within * own.within[a][b] + across * own.across[a][b];
                slope += 2 * within * k[a] + across * x[a];
            }
            batch->slope[i][b] += 2 * scale * slope * rate[i][HALF + b];
        }
    }
    return scale * sum;
}

/* Gaussian kernels barely notice that columns are extreme together, which is what heavy tails mean. The moments of a
 * smoothed absolute value, about standardized, show it plainly. */
static void match_values_and_sizes(pl_batch *batch, pl_machine_loss *loss) {
    pl_pair_row size[PL_BATCH_ROWS] = {0}, rate[PL_BATCH_ROWS] = {0};
    for (size_t i = 0; i < batch->rows; i++)
        for (size_t a = 0; a < WHOLE; a++)
            rate[i][a] = MOMENTS_WEIGHT;
    loss->moments = match_moments(batch, batch->pair, rate);
    for (size_t i = 0; i < batch->rows; i++)
        for (size_t a = 0; a < WHOLE; a++) {
            double value = batch->pair[i][a], root = sqrt(value * value + 0.25);
            size[i][a] = a % HALF < batch->columns ? 2 * (root - 1) : 0;
            rate[i][a] = SIZES_WEIGHT * 2 * value / root;
        }
    loss->sizes = match_moments(batch, size, rate);
}

/* Without this term, a copy of the columns would be a perfect answer. For standardized columns that are exchangeable,
 * half the mean squared difference is 1 - correlation. The two halves of the batch give independent errors. */
static double match_correlations(pl_batch *batch) {
    size_t half = batch->rows / 2;
    double sum = 0, scale = 1 / (double)batch->columns;
    for (size_t a = 0; a < batch->columns; a++) {
        double error[2] = {0};
        for (size_t i = 0; i < 2 * half; i++) {
            double gap = batch->pair[i][HALF + a] - batch->pair[i][a];
            error[i / half] += (gap * gap - batch->target[i][a] * batch->target[i][a]) / (double)(2 * half);
        }
        for (size_t i = 0; i < 2 * half; i++)
            batch->slope[i][a] += CORRELATION_WEIGHT * scale * error[1 - i / half] *
                                  (batch->pair[i][HALF + a] - batch->pair[i][a]) / (double)half;
        sum += error[0] * error[1];
    }
    return scale * sum;
}

pl_machine_loss pl_batch_loss(pl_batch *batch) {
    memset(batch->slope, 0, sizeof batch->slope);
    double unswapped = mean_kernel(batch, 0, 4);
    pl_machine_loss loss;
    loss.mmd_full = 2 * (unswapped - mean_kernel(batch, UINT64_MAX, -2));
    loss.mmd_partial = 2 * (unswapped - mean_kernel(batch, batch->swapped, -2));
    match_values_and_sizes(batch, &loss);
    loss.correlation = match_correlations(batch);
    return loss;
}
