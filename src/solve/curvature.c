#include "solve/curvature.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

enum { WORK_A_PARAMETER = 40 };

/* Keeps rounding noise in a flat direction from becoming a long step. */
static const double RIDGE = 1e-12;

pl_curvature pl_curvature_new(pl_arena *arena, size_t size) {
    return (pl_curvature){size, PL_NEW(arena, double, (size * size)), PL_NEW(arena, double, (size * size)),
                          PL_NEW(arena, double, size), PL_NEW(arena, double, (WORK_A_PARAMETER * size))};
}

void pl_curvature_hold(pl_curvature *self, size_t parameter) {
    for (size_t k = 0; k < self->size; k++)
        self->information[parameter * self->size + k] = self->information[k * self->size + parameter] = k == parameter;
}

/* Copies the information into the root's upper triangle, and says whether it is finite. */
static bool copy_information(pl_curvature *self, double ridge) {
    bool finite = true;
    for (size_t j = 0; j < self->size; j++)
        for (size_t k = 0; k < self->size; k++) {
            double entry = k > j ? 0 : self->information[k * self->size + j];
            self->root[j * self->size + k] = entry + (j == k ? ridge : 0);
            finite &= isfinite(entry);
        }
    return finite;
}

static bool find_eigenvectors(pl_curvature *self) {
    int size = (int)self->size;
    return copy_information(self, 0) && LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', size, self->root, size,
                                                           self->eigenvalues, self->work, WORK_A_PARAMETER * size) == 0;
}

bool pl_curvature_decompose(pl_curvature *self, double least) {
    if (!find_eigenvectors(self))
        return false;
    for (size_t k = 0; k < self->size; k++)
        cblas_dscal((int)self->size, 1 / sqrt(fmax(self->eigenvalues[k], least)), self->root + k * self->size, 1);
    return true;
}

bool pl_curvature_invert(pl_curvature *self) {
    int size = (int)self->size;
    if (copy_information(self, RIDGE) && LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, self->root, size) == 0)
        return LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, self->root, size) == 0;
    if (!find_eigenvectors(self))
        return false;
    for (size_t k = 0; k < self->size; k++)
        cblas_dscal(size, 1 / sqrt(fabs(self->eigenvalues[k]) + RIDGE), self->root + k * self->size, 1);
    return true;
}

/* Most have a handful of parameters, for which a call to BLAS would cost more than the sums. */
double pl_curvature_step(const pl_curvature *self, const double *score, double *step) {
    size_t size = self->size;
    double decrement = 0, *along = self->work;
    for (size_t k = 0; k < size; k++) {
        double sum = 0;
        for (size_t j = 0; j < size; j++)
            sum += self->root[k * size + j] * score[j];
        along[k] = sum;
        decrement += sum * sum;
    }
    for (size_t j = 0; j < size; j++) {
        double sum = 0;
        for (size_t k = 0; k < size; k++)
            sum += self->root[k * size + j] * along[k];
        step[j] = sum;
    }
    return decrement;
}
