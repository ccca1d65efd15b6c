#include "design/standardize.h"

#include "base/padded.h"

#include <cblas.h>
#include <string.h>

double *pl_training_rows(pl_arena *arena, const pl_problem *problem, double *count) {
    double *training = PL_NEW(arena, double, pl_padded(problem->outcome.n));
    *count = 0;
    for (size_t i = 0; training && i < problem->outcome.n; i++)
        *count += training[i] = !problem->held_out || problem->held_out[i] == 0;
    return training;
}

PL_VECTORIZED pl_moments pl_training_moments(size_t n, const double *x, const double *training, double count) {
    double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += training[i] * x[i];
    double mean = sum / count;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < n; i++)
        squares += training[i] * (x[i] - mean) * (x[i] - mean);
    return pl_moments_from(mean, squares, count);
}

PL_VECTORIZED void pl_standardize(pl_moments moments, const double *x, size_t count, const size_t *rows, double *z) {
    const double mean = moments.mean, scale = moments.sd > 0 ? 1 / moments.sd : 0;
    for (size_t i = 0; rows && i < count; i++)
        z[i] = x[rows[i]];
    const double *source = rows ? z : x;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        z[i] = (source[i] - mean) * scale;
}

pl_status pl_orthogonalize(pl_context *context, size_t stride, size_t count, double *columns, bool *redundant) {
    const int n = (int)stride;
    double common = 0; /* the squared length of every column that is not constant */
    for (size_t j = 0; j < count; j++) {
        double *z = columns + j * stride;
        common = fmax(common, cblas_ddot(n, z, 1, z, 1));
        for (size_t k = 0; k < j; k++)
            if (!redundant[k])
                cblas_daxpy(n, -cblas_ddot(n, z, 1, columns + k * stride, 1) / common, columns + k * stride, 1, z, 1);
        double left = cblas_ddot(n, z, 1, z, 1);
        redundant[j] = !(left > 1e-11 * common);
        if (redundant[j])
            memset(z, 0, stride * sizeof *z);
        else
            cblas_dscal(n, sqrt(common / left), z, 1);
        if (pl_progress(context, 0) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

static pl_status add_columns(pl_context *context, pl_arena *scratch, const pl_problem *problem, int part, size_t first,
                             pl_design *design) {
    const pl_columns columns = problem->part[part].forced;
    const size_t padded = design->padded;
    double count, *training = pl_training_rows(scratch, problem, &count), *x = design->x + first * padded;
    double *seen = PL_NEW(scratch, double, (columns.count * padded));
    if (scratch->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < columns.count; j++) {
        pl_standardize(pl_training_moments(design->n, columns.column[j], training, count), columns.column[j], design->n,
                       NULL, x + j * padded);
        for (size_t i = 0; i < design->n; i++)
            seen[j * padded + i] = training[i] * x[j * padded + i];
    }
    pl_status status = pl_orthogonalize(context, padded, columns.count, seen, design->redundant + first);
    for (size_t j = 0; j < columns.count; j++)
        if (design->redundant[first + j])
            memset(x + j * padded, 0, padded * sizeof *x);
    return status;
}

pl_status pl_design_open(pl_context *context, pl_arena *arena, const pl_problem *problem, bool cure,
                         pl_design *design) {
    size_t n = problem->outcome.n, split = cure ? 1 + problem->part[PL_INCIDENCE].forced.count : 0;
    size_t width = split + problem->part[PL_LATENCY].forced.count;
    *design = (pl_design){n,
                          pl_padded(n),
                          {split, width - split},
                          PL_NEW(arena, double, (width * pl_padded(n))),
                          PL_NEW(arena, bool, width)};
    pl_status status = arena->failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t i = 0; i < n && cure && status == PL_OK; i++)
        design->x[i] = 1;
    for (int part = cure ? PL_INCIDENCE : PL_LATENCY; part < PL_PARTS && status == PL_OK; part++) {
        pl_arena scratch = {0};
        status = add_columns(context, &scratch, problem, part, part == PL_INCIDENCE ? 1 : split, design);
        pl_arena_free(&scratch);
    }
    return status;
}
