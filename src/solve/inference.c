#include "solve/inference.h"

#include <cblas.h>
#include <string.h>

/* Curvatures of the likelihood in parameters that are of order one. */
static const double FLAT = 1e-4, FLATTEST = 1e-8;

/* Turns changes in theta into those in the baseline's reported numbers, in each of `count` columns. */
static void report_changes(const pl_regression *self, size_t count, double *columns) {
    const pl_clock *clock = self->likelihood->clock;
    double slope[PL_MOST_BASELINE][PL_MOST_BASELINE], theta[PL_MOST_BASELINE], below[PL_MOST_BASELINE];
    for (size_t k = 0; k < clock->size; k++) {
        double step = 1e-5 * (1 + fabs(self->theta[k]));
        memcpy(theta, self->theta, clock->size * sizeof *theta);
        theta[k] -= step;
        pl_clock_report(clock, theta, below);
        theta[k] = self->theta[k] + step;
        pl_clock_report(clock, theta, slope[k]);
        for (size_t j = 0; j < clock->size; j++)
            slope[k][j] = (slope[k][j] - below[j]) / (2 * step);
    }
    for (double *change = columns + self->columns; count-- > 0; change += self->size) {
        memcpy(theta, change, clock->size * sizeof *theta);
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)clock->size, (int)clock->size, 1, slope[0], PL_MOST_BASELINE,
                    theta, 1, 0, change, 1);
    }
}

/* covariance = columns * columns', in its last rows and columns. */
static void set_outer_products(size_t size, size_t count, const double *columns, size_t whole, double *covariance) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)size, (int)size, (int)count, 1, columns, (int)size,
                columns, (int)size, 0, covariance + (whole - size) * (whole + 1), (int)whole);
}

size_t pl_count_clusters(const pl_outcome *outcome) {
    const double *subject = outcome->subject;
    return subject && outcome->n > 0 ? (size_t)subject[cblas_idamax((int)outcome->n, subject, 1)] : outcome->n;
}

/* The score of each cluster, one after another. */
static double *cluster_scores(pl_arena *arena, const pl_regression *self, size_t clusters) {
    const pl_likelihood *likelihood = self->likelihood;
    const double *subject = likelihood->outcome.subject;
    const size_t n = self->design.n;
    double *scores = pl_alloc(arena, clusters, self->size * sizeof(double));
    for (size_t i = 0; scores && i < n; i++) {
        double *sum = scores + (subject ? (size_t)subject[i] - 1 : i) * self->size;
        for (size_t j = 0; j < self->columns; j++)
            sum[j] += self->design.x[j * self->design.padded + i] *
                      likelihood->rows.slope.part[j >= self->design.width[PL_INCIDENCE]][i];
        for (size_t k = 0; k < likelihood->size; k++)
            sum[self->columns + k] += likelihood->weight[i] * likelihood->row_score[k][i];
    }
    return scores;
}

/* The sum of squares of how far each cluster moves the estimates. The flat directions are left out. */
static bool set_sandwich(pl_arena *scratch, pl_regression *self, size_t flats, pl_maximum *fit) {
    const size_t clusters = fit->clusters, size = self->size, whole = fit->uncertainty.size;
    double *scores = cluster_scores(scratch, self, clusters), *along = self->curvature.work;
    const double *root = self->curvature.root + flats * size;
    if (!scores)
        return false;
    for (double *score = scores; score < scores + clusters * size && flats < size; score += size) {
        cblas_dgemv(CblasColMajor, CblasTrans, (int)size, (int)(size - flats), 1, root, (int)size, score, 1, 0, along,
                    1);
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)size, (int)(size - flats), 1, root, (int)size, along, 1, 0, score,
                    1);
    }
    report_changes(self, clusters, scores);
    set_outer_products(size, flats < size ? clusters : 0, scores, whole, fit->robust);
    for (size_t k = 0; fit->influence && flats < size && k < clusters; k++)
        memcpy(fit->influence + (k + 1) * whole - size, scores + k * size, size * sizeof *scores);
    return true;
}

static void mark_held(pl_regression *self, pl_parameter_status *status) {
    const pl_clock *clock = self->likelihood->clock;
    for (size_t k = 0; k < clock->size; k++)
        if (pl_clock_at_limit(clock, k, self->theta[k], -1) || pl_clock_at_limit(clock, k, self->theta[k], 1))
            status[self->columns + k] = PL_AT_LIMIT;
    for (size_t j = 0; j < self->size; j++)
        if (status[j] != PL_ESTIMATED)
            pl_curvature_hold(&self->curvature, j);
}

static bool mark_unidentified(pl_arena *scratch, pl_maximum *fit) {
    size_t size = fit->uncertainty.size;
    double *identity = PL_NEW(scratch, double, (size * (2 * size + 1)));
    if (!identity)
        return false;
    double *errors = identity + 2 * size * size;
    for (size_t j = 0; j < size; j++)
        identity[j * (size + 1)] = 1;
    pl_standard_errors(&fit->uncertainty, size, identity, identity + size * size, errors);
    for (size_t j = 0; j < size; j++)
        if (fit->status[j] == PL_ESTIMATED && isinf(errors[j]))
            fit->status[j] = PL_UNIDENTIFIED;
    return true;
}

pl_status pl_infer(pl_context *context, pl_arena *scratch, pl_regression *self, pl_maximum *fit) {
    pl_uncertainty *known = &fit->uncertainty;
    const size_t size = self->size, absent = known->size - size;
    double *root = self->curvature.root;
    memcpy(fit->estimate + absent, self->parameters, self->columns * sizeof(double));
    pl_clock_report(self->likelihood->clock, self->theta, fit->estimate + absent + self->columns);
    pl_regression_differentiate(self);
    mark_held(self, fit->status + absent);
    if (!pl_curvature_decompose(&self->curvature, FLATTEST))
        return pl_fail(context, PL_NUMERICAL, "the information is not finite");
    size_t flats = 0;
    while (flats < size && self->curvature.eigenvalues[flats] < FLAT)
        flats++;
    for (size_t j = 0; j < size; j++)
        if (fit->status[absent + j] != PL_ESTIMATED)
            cblas_dscal((int)size, 0, root + j, (int)size);
    if (fit->robust && !set_sandwich(scratch, self, flats, fit))
        return pl_out_of_memory(context);
    report_changes(self, size, root);
    set_outer_products(size, size - flats, root + flats * size, known->size, known->covariance);
    for (size_t k = 0; k < flats; k++)
        memcpy(known->flat + known->flats++ * known->size + absent, root + k * size, size * sizeof *root);
    for (size_t j = 0; j < absent; j++)
        if (fit->status[j] == PL_ESTIMATED)
            known->flat[known->flats++ * known->size + j] = 1 / sqrt(FLATTEST);
    return mark_unidentified(scratch, fit) ? PL_OK : pl_out_of_memory(context);
}
