#include "mle/model.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 400, MOST_HALVINGS = 50, WORK_PER_PARAMETER = 40 };

static const double RIDGE = 1e-12;         /* keeps rounding noise in a flat direction from becoming a long step */
static const double CONVERGED = 1e-9;      /* twice the gain that the next step promises */
static const double NEARLY_DONE = 1e-5;    /* the same, when no further step can be made */
static const double LARGEST_SLOPE = 1e6;   /* past this, the model explains the event times to rounding */
static const double FLAT_CURVATURE = 1e-8; /* the reciprocal of the variance that mle.h promises */

mle_newton pl_mle_newton_open(pl_arena *arena, size_t count) {
    return (mle_newton){.score = PL_NEW(arena, double, count),
                        .information = PL_NEW(arena, double, (count * count)),
                        .factor = PL_NEW(arena, double, (count * count)),
                        .step = PL_NEW(arena, double, count),
                        .trial = PL_NEW(arena, double, count),
                        .eigenvalues = PL_NEW(arena, double, count),
                        .work = PL_NEW(arena, double, (WORK_PER_PARAMETER * count))};
}

/* Leaves the information's eigenvectors in the factor. */
static bool decompose(mle_newton *newton, int count) {
    cblas_dcopy(count * count, newton->information, 1, newton->factor, 1);
    for (int j = 0; j < count * count; j++)
        if (!isfinite(newton->factor[j]))
            return false;
    return LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', count, newton->factor, count, newton->eigenvalues,
                              newton->work, WORK_PER_PARAMETER * count) == 0;
}

/* Newton's step. Where the likelihood is not concave, each curvature's size stands in for it, which still climbs. */
static bool find_step(mle_newton *newton, int count) {
    cblas_dcopy(count * count, newton->information, 1, newton->factor, 1);
    cblas_dcopy(count, newton->score, 1, newton->step, 1);
    for (int j = 0; j < count; j++)
        newton->factor[j * (count + 1)] += RIDGE;
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', count, 1, newton->factor, count, newton->step, count) == 0)
        return true;
    if (!decompose(newton, count))
        return false;
    memset(newton->step, 0, (size_t)count * sizeof(double));
    for (int k = 0; k < count; k++) {
        const double *direction = newton->factor + k * count;
        double length = cblas_ddot(count, direction, 1, newton->score, 1) / (fabs(newton->eigenvalues[k]) + RIDGE);
        cblas_daxpy(count, length, direction, 1, newton->step, 1);
    }
    return true;
}

/* No parameter may much more than double, or one step could land on a distant flat where the score vanishes. */
static double longest_step(const mle_model *model, const double *theta, const double *step) {
    double length = 1;
    for (size_t j = 0; j < model->count; j++)
        length = fmin(length, (j == model->q ? 1 : 2 + fabs(theta[j])) / fabs(step[j]));
    return length;
}

/* Takes as much of the step as does not lower the likelihood beyond rounding. */
static bool take_step(mle_model *model, mle_newton *newton, mle_point *point) {
    double length = longest_step(model, point->theta, newton->step), *trial = newton->trial;
    for (int halving = 0; halving < MOST_HALVINGS; halving++) {
        for (size_t j = 0; j < model->count; j++)
            trial[j] = point->theta[j] + (pl_mle_is_free(model, point->theta, j) ? length * newton->step[j] : 0);
        trial[model->q] = fmax(-PL_MLE_LARGEST_Q, fmin(trial[model->q], PL_MLE_LARGEST_Q));
        double loglik = pl_mle_loglik(model, trial);
        if (loglik >= point->loglik - 1e-14 * (double)model->n) {
            memcpy(point->theta, trial, model->count * sizeof *trial);
            point->loglik = loglik;
            return true;
        }
        length /= 2;
    }
    return false;
}

pl_status pl_mle_climb(pl_context *context, mle_model *model, mle_newton *newton, mle_point *point) {
    double promise = INFINITY;
    point->loglik = pl_mle_loglik(model, point->theta);
    for (int iteration = 0; iteration < MOST_ITERATIONS && isfinite(point->loglik); iteration++) {
        if (pl_progress(context, 0) != PL_OK)
            return PL_CANCELLED;
        pl_mle_derivatives(model, point->theta, point->loglik, newton->score, newton->information);
        if (!find_step(newton, (int)model->count))
            break;
        promise = cblas_ddot((int)model->count, newton->score, 1, newton->step, 1);
        double before = point->loglik;
        if (!isfinite(promise) || !take_step(model, newton, point) || promise < CONVERGED)
            break;
        if (point->theta[model->slope] > LARGEST_SLOPE || (point->loglik <= before && promise < NEARLY_DONE))
            break;
    }
    point->outcome = point->theta[model->slope] > LARGEST_SLOPE ? PL_MLE_UNBOUNDED
                     : promise < NEARLY_DONE                    ? PL_MLE_MAXIMUM
                                                                : PL_MLE_STALLED;
    return PL_OK;
}

bool pl_mle_covariance(mle_model *model, mle_newton *newton, double *theta, double *covariance) {
    int count = (int)model->count;
    pl_mle_derivatives(model, theta, pl_mle_loglik(model, theta), newton->score, newton->information);
    if (!decompose(newton, count))
        return false;
    for (int k = 0; k < count; k++) {
        double *direction = newton->factor + k * count;
        for (int j = 0; j < count; j++)
            direction[j] *= pl_mle_is_free(model, theta, j) / sqrt(fmax(newton->eigenvalues[k], FLAT_CURVATURE));
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, count, count, count, 1, newton->factor, count, newton->factor,
                count, 0, covariance, count);
    return true;
}
