#include "knockoff/gaussian/sdp.h"

#include "base/cholesky.h"
#include "base/sizes.h"
#include "plateau/arena.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { SWEEPS = 100, DELAYED = 32, SWEEPS_PER_INVERSION = 4 };

static const double BARRIER_DECAY = 0.9;

typedef struct {
    size_t p;
    double *s;
    double *inverse; /* of bound - diag(s), lower triangle */
    /* Each change to s adds a rank-one term to the inverse. Applying a batch at once keeps the work in matrix products.
     */
    double *columns, *scaled;
} ascent;

static bool invert(const ascent *job, const double *bound) {
    int p = (int)job->p;
    memcpy(job->inverse, bound, job->p * job->p * sizeof *bound);
    cblas_daxpy(p, -1, job->s, 1, job->inverse, p + 1);
    return pl_cholesky_invert('L', job->p, job->inverse, job->p);
}

static void ascend_batch(const ascent *job, size_t first, size_t count, double barrier) {
    size_t p = job->p;
    for (size_t k = 0, j = first; k < count; k++, j++) {
        double *column = job->columns + k * p;
        for (size_t i = 0; i < p; i++)
            column[i] = i < j ? job->inverse[i * p + j] : job->inverse[j * p + i];
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)p, (int)k, 1, job->scaled, (int)p, job->columns + j, (int)p, 1,
                    column, 1);
        double change = fmin(1, fmax(0, job->s[j] + 1 / column[j] - barrier)) - job->s[j];
        double weight = change / (1 - change * column[j]);
        job->s[j] += change;
        for (size_t i = 0; i < p; i++)
            job->scaled[k * p + i] = weight * column[i];
    }
    for (size_t j = 0; j < p; j += 2 * DELAYED)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)(p - j), (int)pl_smaller(2 * DELAYED, p - j),
                    (int)count, 1, job->scaled + j, (int)p, job->columns + j, (int)p, 1, job->inverse + j * p + j,
                    (int)p);
}

static pl_status ascend(pl_context *context, const ascent *job, const double *bound, double least) {
    double barrier = fmin(0.5, least);
    for (size_t j = 0; j < job->p; j++)
        job->s[j] = fmin(1, least / 2);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        if (sweep % SWEEPS_PER_INVERSION == 0 && !invert(job, bound))
            return sweep > 0 ? PL_OK /* s is at the boundary, to rounding error */
                             : pl_fail(context, PL_NUMERICAL, "the shrunken covariance is not positive definite");
        for (size_t first = 0; first < job->p; first += DELAYED)
            ascend_batch(job, first, pl_smaller(DELAYED, job->p - first), barrier);
        barrier *= BARRIER_DECAY;
        if (pl_progress(context, (double)sweep / SWEEPS) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_sdp_separation(pl_context *context, size_t p, const double *bound, double least, double *s) {
    if (least >= 1) {
        for (size_t j = 0; j < p; j++)
            s[j] = 1;
        return PL_OK;
    }
    pl_arena scratch = {0};
    ascent job = {p, s, PL_NEW(&scratch, double, (p * p)), PL_NEW(&scratch, double, (p * DELAYED)),
                  PL_NEW(&scratch, double, (p * DELAYED))};
    pl_status status = scratch.failed ? pl_out_of_memory(context) : ascend(context, &job, bound, least);
    pl_arena_free(&scratch);
    return status;
}
