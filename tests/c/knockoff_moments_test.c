/* The Gaussian constructions against dense formulas. */
#include "knockoff/gaussian/gaussian.h"
#include "knockoff/gaussian/noise.h"
#include "knockoff/gaussian/sdp.h"
#include "knockoff/gaussian/separation.h"
#include "knockoff_data.h"

#include <cblas.h>
#include <gsl/gsl_cdf.h>
#include <lapacke.h>

static pl_context context;
static pl_arena arena;

static void invert(size_t p, double *matrix) {
    CHECK(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', (int)p, matrix, (int)p) == 0);
    CHECK(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', (int)p, matrix, (int)p) == 0);
    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k < j; k++)
            matrix[j * p + k] = matrix[k * p + j];
}

static double *dense_precision(const pl_precision *precision) {
    size_t p = precision->p;
    double *dense = zeros(&arena, p * p);
    for (size_t j = 0; j < p; j++) {
        const pl_regression *regression = &precision->regression[j];
        double *row = zeros(&arena, p);
        row[j] = 1;
        for (size_t k = 0; k < regression->count; k++)
            row[regression->parent[k].other] = -regression->parent[k].slope;
        cblas_dger(CblasColMajor, (int)p, (int)p, 1 / regression->variance, row, 1, row, 1, dense, (int)p);
    }
    return dense;
}

/* The shift is linear in the row and in the noise, so the identity matrix in place of one of them gives its map. */
static double *map_of(const pl_gaussian *model, bool of_noise) {
    size_t p = model->layout.p;
    double **column = pl_new_columns(&arena, p, p);
    pl_floats narrow = pl_floats_new(&arena, p, p);
    for (size_t first = 0; first < p; first += PL_LANES) {
        pl_range rows = {&context, &arena, first, pl_smaller(PL_LANES, p - first)};
        pl_lanes *noise = PL_NEW(&arena, pl_lanes, (1 + PL_SHIFT_WORK) * p);
        CHECK(column && noise && narrow.value);
        for (size_t i = 0; i < rows.count; i++) {
            noise[first + i][i] = of_noise;
            column[first + i][first + i] = pl_floats_column(&narrow, first + i)[first + i] = !of_noise;
        }
        if (model->sparse.s)
            pl_sparse_shift_rows(&rows, &model->sparse, noise, &narrow);
        else
            CHECK(pl_shrinkage_shift_rows(&rows, &model->shrinkage, noise, column) == PL_OK);
    }
    for (size_t at = 0; model->sparse.s && at < p * p; at++)
        column[0][at] = pl_floats_column(&narrow, at / p)[at % p];
    return column[0];
}

static void check_shift(const pl_gaussian *model, const double *precision, double tolerance) {
    size_t p = model->layout.p;
    const double *mean = map_of(model, false), *root = map_of(model, true), *s = model->s;
    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k <= j; k++) {
            double own = j == k ? (1 + 1 / (double)model->copies) * s[j] : 0;
            CHECK_NEAR(-s[j] * precision[j * p + k], mean[j * p + k], tolerance);
            CHECK_NEAR(own - s[j] * precision[j * p + k] * s[k], cblas_ddot((int)p, root + j * p, 1, root + k * p, 1),
                       tolerance);
        }
}

static pl_gaussian sparse_model(pl_knockoff_data data, size_t copies) {
    pl_gaussian model = {.columns = data.columns, .layout = layout_of(&context, &arena, data), .copies = copies};
    CHECK(pl_sparse_fit(&context, &arena, &model.layout, copies, 1, &model.sparse) == PL_OK);
    model.s = model.sparse.s;
    return model;
}

static void sparse_shift_has_the_dense_moments(void) {
    for (size_t copies = 1; copies <= 25; copies *= 5) {
        pl_gaussian model = sparse_model(chained_columns(&arena, 90, 150, 0.8, 0.7), copies);
        CHECK(model.sparse.factors > 0 && model.sparse.precision.first_child[150] > 100);
        check_shift(&model, dense_precision(&model.sparse.precision), 1e-4);
    }
}

/* The optimum has s[j] * (limit * P^-1 - S)^-1[j][j] the same for all j; coordinate ascent finds it exactly. */
static void separation_is_near_the_greatest_entropy(void) {
    enum { P = 60 };
    pl_gaussian model = sparse_model(chained_columns(&arena, 400, P, 0.7, 0), 1);
    double *covariance = dense_precision(&model.sparse.precision), *inverse = zeros(&arena, P * P), s[P] = {0};
    double limit = 2 * PL_FEASIBLE_SHARE, squares = 0;
    invert(P, covariance);
    for (size_t step = 0; step < 10 * P; step++) {
        for (size_t k = 0; k < P * P; k++)
            inverse[k] = limit * covariance[k] - (k % (P + 1) == 0 ? s[k / P] : 0);
        invert(P, inverse);
        s[step % P] = (s[step % P] + 1 / inverse[step % P * (P + 1)]) / pl_separation_stretch(1);
    }
    for (size_t j = 0; j < P; j++)
        squares += pow(model.s[j] / s[j] - 1, 2);
    CHECK(sqrt(squares / P) < 0.06);
}

/* Schaefer and Strimmer's estimate from its definition: the variances of the correlations over their squares. */
static double *dense_shrinkage(const pl_layout *layout, double *intensity) {
    size_t n = layout->n, p = layout->p;
    double *z = zeros(&arena, n * p), *matrix = zeros(&arena, p * p), noise = 0, signal = 0, rows = (double)n;
    for (size_t j = 0; j < p; j++) {
        pl_moments moments = pl_column_moments(n, layout->column[j]);
        for (size_t i = 0; i < n; i++)
            z[j * n + i] = (layout->column[j][i] - moments.mean) / moments.sd;
        for (size_t k = 0; k < j; k++) {
            double sum = cblas_ddot((int)n, z + j * n, 1, z + k * n, 1);
            for (size_t i = 0; i < n; i++)
                noise += pow(z[j * n + i] * z[k * n + i] - sum / rows, 2) * rows / pow(rows - 1, 3);
            signal += pow(matrix[k * p + j] = sum / (rows - 1), 2);
        }
    }
    *intensity = noise / signal;
    for (size_t k = 0; k < p * p; k++)
        matrix[k] = k % (p + 1) == 0 ? 1 : (1 - *intensity) * matrix[k];
    return matrix;
}

static void shrinkage_shift_has_the_dense_moments(void) {
    const size_t shapes[][3] = {{200, 70, 1}, {40, 100, 3}, {30, 520, 1}};
    for (size_t k = 0; k < 3; k++) {
        size_t p = shapes[k][1];
        pl_gaussian model = {.layout = layout_of(&context, &arena, chained_columns(&arena, shapes[k][0], p, 0.8, 1.5)),
                             .copies = shapes[k][2]};
        CHECK(pl_shrinkage_fit(&context, &arena, &model.layout, model.copies, &model.shrinkage) == PL_OK);
        model.s = model.shrinkage.s;
        double intensity, *matrix = dense_shrinkage(&model.layout, &intensity);
        CHECK_NEAR(intensity, model.shrinkage.intensity, 1e-12);
        invert(p, matrix);
        check_shift(&model, matrix, 1e-10);
        /* s is as large as it can be: a little more makes the covariance indefinite. */
        for (size_t j = 0; j < p * p; j++)
            matrix[j] = (j % (p + 1) == 0 ? (1 + 1 / (double)model.copies) / (1.01 * model.s[j / p]) : 0) - matrix[j];
        CHECK(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', (int)p, matrix, (int)p) > 0);
    }
}

/* Equicorrelated blocks have the solution min(1, 2 * (1 - correlation)), which no single s for all blocks reaches. */
static void sdp_solves_equicorrelated_blocks(void) {
    enum { SIZE = 15, P = 3 * SIZE };
    const double correlation[] = {0.2, 0.6, 0.9};
    double *bound = zeros(&arena, P * P), s[P], sum[3] = {0};
    for (size_t j = 0; j < P; j++)
        for (size_t k = 0; k < P; k++)
            bound[j * P + k] = j == k ? 2 : j / SIZE == k / SIZE ? 2 * correlation[j / SIZE] : 0;
    CHECK(pl_sdp_separation(&context, P, bound, 0.2, s) == PL_OK);
    for (size_t j = 0; j < P; j++)
        sum[j / SIZE] += s[j];
    for (size_t block = 0; block < 3; block++)
        CHECK_NEAR(fmin(1, 2 * (1 - correlation[block])), sum[block] / SIZE, 1e-3);
}

/* Any two of the columns and their copies must have covariance Sigma - S, and each one Sigma. */
static void copies_are_jointly_exchangeable(void) {
    enum { N = 40000, P = 5, COPIES = 3 };
    pl_gaussian model = sparse_model(chained_columns(&arena, N, P, 0.6, 0), COPIES);
    double **version[COPIES + 1] = {(double **)model.columns.column};
    pl_gaussian_drawing drawing;
    CHECK(pl_gaussian_begin(&context, &arena, &model, 7, &drawing) == PL_OK);
    for (size_t c = 1; c <= COPIES; c++) {
        CHECK(version[c] = pl_new_columns(&arena, N, P));
        CHECK(pl_gaussian_copy(&context, &drawing, c - 1, version[c]) == PL_OK);
    }
    for (size_t a = 0; a < (COPIES + 1) * P; a++)
        for (size_t b = 0; b <= a; b++) {
            size_t j = model.layout.position[a % P], k = model.layout.position[b % P];
            double expected = cblas_ddot(N, version[0][j], 1, version[0][k], 1) / N;
            expected -= a != b && j == k ? model.s[a % P] : 0;
            CHECK_NEAR(expected, cblas_ddot(N, version[a / P][j], 1, version[b / P][k], 1) / N, 4 * sqrt(2. / N));
        }
}

static void noise_is_standard_normal(void) {
    enum { COUNT = 1 << 20 };
    float *noise = PL_NEW(&arena, float, COUNT);
    CHECK(noise);
    pl_noise(1, 2, COUNT, noise);
    for (int half_sds = -8; half_sds <= 8; half_sds++) {
        double below = 0, expected = gsl_cdf_ugaussian_P(half_sds / 2.);
        for (size_t i = 0; i < COUNT; i++)
            below += noise[i] < (float)half_sds / 2;
        CHECK_NEAR(expected, below / COUNT, 4 * sqrt(expected * (1 - expected) / COUNT));
    }
    /* The two members of a Box-Muller pair lie half a batch apart. */
    for (size_t lag = 1; lag <= PL_NOISE_BATCH; lag *= 2) {
        double product = 0, squares = 0;
        for (size_t i = lag; i < COUNT; i++) {
            product += noise[i] * noise[i - lag];
            squares += (noise[i] * noise[i] - 1) * (noise[i - lag] * noise[i - lag] - 1) / 2;
        }
        CHECK(fabs(product) < 4 * sqrt(COUNT) && fabs(squares) < 4 * sqrt(COUNT));
    }
}

int main(void) {
    pl_context_open(&context, 2);
    RUN(sparse_shift_has_the_dense_moments);
    RUN(separation_is_near_the_greatest_entropy);
    RUN(shrinkage_shift_has_the_dense_moments);
    RUN(sdp_solves_equicorrelated_blocks);
    RUN(copies_are_jointly_exchangeable);
    RUN(noise_is_standard_normal);
    pl_arena_free(&arena);
    pl_context_close(&context);
}
