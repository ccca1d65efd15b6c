#include "learn/latent.h"

#include "base/simd.h"

#include <cblas.h>
#include <string.h>

/* On the scale of log odds and log hazards, for a standard deviation of a column. These priors move no estimate that
 * the data support, and keep the incidence finite where nobody is cured. */
static const double INTERCEPT_SD = 5, FORCED_SD = 10;

void pl_pair_axes(pl_pair m, double axis[2][PL_PARTS]) {
    double middle = (m.incidence + m.latency) / 2, half_gap = (m.incidence - m.latency) / 2;
    double radius = sqrt(half_gap * half_gap + m.between * m.between), turn = radius > 0 ? half_gap / radius : 1;
    double cosine = sqrt(fmax(0, 1 + turn) / 2), sine = copysign(sqrt(fmax(0, 1 - turn) / 2), m.between);
    double major = sqrt(fmax(0, middle + radius)), minor = sqrt(fmax(0, middle - radius));
    axis[0][PL_INCIDENCE] = major * cosine, axis[0][PL_LATENCY] = major * sine;
    axis[1][PL_INCIDENCE] = -minor * sine, axis[1][PL_LATENCY] = minor * cosine;
}

/* The baseline takes the place of the latency's intercept, which stays at zero and serves the curvature alone. */
static pl_block forced_block(pl_arena *arena, size_t n, pl_columns forced, int part) {
    size_t count = forced.count + 1;
    double *basis = PL_NEW(arena, double, n *count);
    for (size_t j = 0; j < count && !arena->failed; j++) {
        pl_moments moments = j > 0 ? pl_column_moments(n, forced.column[j - 1]) : (pl_moments){0};
        double scale = moments.sd > 0 ? FORCED_SD / moments.sd : 0;
        for (size_t i = 0; i < n; i++)
            basis[j * n + i] = j == 0 ? INTERCEPT_SD : (forced.column[j - 1][i] - moments.mean) * scale;
    }
    return (pl_block){count, basis, {part == PL_INCIDENCE, part == PL_LATENCY}};
}

pl_status pl_latent_open(pl_context *context, pl_arena *arena, const pl_learning *job, size_t gene_blocks,
                         const pl_block *genes, pl_latent *model) {
    size_t n = job->problem.outcome.n;
    *model = (pl_latent){.blocks = PL_PARTS + gene_blocks};
    for (size_t b = 0; b < model->blocks; b++) {
        model->block[b] =
            b < PL_PARTS ? forced_block(arena, n, job->problem.part[b].forced, (int)b) : genes[b - PL_PARTS];
        model->size += model->block[b].count;
        model->forced += b < PL_PARTS ? model->block[b].count : 0;
    }
    model->coordinate = PL_NEW(arena, double, model->size);
    model->information = PL_NEW(arena, double, model->size);
    model->root = PL_NEW(arena, pl_pair, n);
    model->work = PL_NEW(arena, double, n);
    model->climb = pl_climb_new(arena, model->size);
    return arena->failed ? pl_out_of_memory(context) : pl_rows_open(context, arena, job, &model->rows);
}

void pl_latent_add_scores(const pl_latent *model, size_t first, const double *coordinate,
                          double *const score[PL_PARTS]) {
    int n = (int)model->rows.n;
    double *sum = model->work;
    for (size_t b = 0; b < model->blocks; coordinate += model->block[b++].count) {
        const pl_block *block = &model->block[b];
        if (b < first)
            continue;
        cblas_dgemv(CblasColMajor, CblasNoTrans, n, (int)block->count, 1, block->basis, n, coordinate, 1, 0, sum, 1);
        for (int k = 0; k < PL_PARTS; k++)
            cblas_daxpy(n, block->loading[k], sum, 1, score[k], 1);
    }
}

double pl_latent_evaluate(pl_latent *model, const double *coordinate, double *gradient) {
    pl_rows *rows = &model->rows;
    int n = (int)rows->n;
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < rows->n; i++)
            rows->predictor[k][i] = model->offset[k] ? model->offset[k][i] : 0;
    pl_latent_add_scores(model, 0, coordinate, rows->predictor);
    double value = model->loglik = pl_rows_evaluate(rows);
    for (size_t b = 0; b < model->blocks && isfinite(value); b++) {
        const pl_block *block = &model->block[b];
        for (size_t i = 0; i < rows->n; i++)
            model->work[i] = block->loading[PL_INCIDENCE] * rows->residual[PL_INCIDENCE][i] +
                             block->loading[PL_LATENCY] * rows->residual[PL_LATENCY][i];
        cblas_dgemv(CblasColMajor, CblasTrans, n, (int)block->count, 1, block->basis, n, model->work, 1, 0, gradient,
                    1);
        for (size_t j = 0; j < block->count; j++, gradient++, coordinate++) {
            *gradient -= *coordinate;
            value -= *coordinate * *coordinate / 2;
        }
    }
    return isfinite(value) ? value : -INFINITY;
}

/* The symmetric square root of the positive part. */
static pl_pair root_of(pl_pair curvature) {
    double axis[2][PL_PARTS];
    pl_pair root = {0};
    pl_pair_axes(curvature, axis);
    for (int a = 0; a < 2; a++) {
        double x = axis[a][PL_INCIDENCE], y = axis[a][PL_LATENCY], length = sqrt(x * x + y * y);
        if (length > 0)
            root = (pl_pair){root.incidence + x * x / length, root.between + x * y / length,
                             root.latency + y * y / length};
    }
    return root;
}

PL_VECTORIZED void pl_latent_curve(pl_latent *model) {
    size_t n = model->rows.n;
    double *weight = model->work, *information = model->information;
    pl_rows_curvature(&model->rows, model->root);
    for (size_t i = 0; i < n; i++)
        model->root[i] = root_of(model->root[i]);
    for (const pl_block *block = model->block; block < model->block + model->blocks; block++) {
        double a = block->loading[PL_INCIDENCE], b = block->loading[PL_LATENCY];
        for (size_t i = 0; i < n; i++) {
            pl_pair root = model->root[i];
            double x = root.incidence * a + root.between * b, y = root.between * a + root.latency * b;
            weight[i] = x * x + y * y;
        }
        for (size_t j = 0; j < block->count; j++) {
            const double *column = block->basis + j * n;
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t i = 0; i < n; i++)
                sum += weight[i] * column[i] * column[i];
            *information++ = sum;
        }
    }
}

pl_status pl_fit_around(pl_context *context, pl_arena *arena, const pl_learning *job,
                        const double *const score[PL_PARTS], pl_offset_fit *fit) {
    pl_latent model;
    pl_status status = pl_latent_open(context, arena, job, 0, NULL, &model);
    memcpy(model.offset, score, sizeof model.offset);
    if (status == PL_OK)
        status = pl_latent_climb(context, &model);
    if (status != PL_OK)
        return status;
    *fit = (pl_offset_fit){.loglik = model.loglik, .intercept = model.coordinate[0] * INTERCEPT_SD};
    for (size_t k = 0, first = 0; k < PL_PARTS; first += model.block[k++].count) {
        fit->information[k] = model.information[first] / (INTERCEPT_SD * INTERCEPT_SD * (double)model.rows.n);
        fit->forced[k] = model.coordinate + first + 1;
        cblas_dscal((int)model.block[k].count - 1, FORCED_SD, fit->forced[k], 1);
    }
    pl_rows_report(&model.rows, arena, fit);
    return arena->failed ? pl_out_of_memory(context) : PL_OK;
}
