/* Each finding's effect in a Cox model. The outcome is sorted once for them all. */
#include "base/ranges.h"
#include "discover/basis.h"
#include "plateau/cox.h"

enum { GENES_A_TASK = 16 };

typedef struct {
    const pl_genes *genes;
    const pl_effects_job *job;
    const pl_risk_sets *sets;
    double events;
    double *estimate, *variance;
} fitting;

static bool is_unbounded(const pl_cox *fit, size_t columns) {
    for (size_t k = 1; k <= fit->flat_count; k++)
        if (fabs(fit->flat[k * columns - 1]) > 1e-3)
            return true;
    return false;
}

static pl_status fit_range(const pl_range *range, const void *data) {
    const fitting *work = data;
    const pl_effects_job *job = work->job;
    size_t rows = job->outcome.n, last = job->forced.count, size = last + 1;
    double *scores = PL_NEW(range->scratch, double, work->genes->n), *start = PL_NEW(range->scratch, double, size);
    double *by_row = job->patient ? PL_NEW(range->scratch, double, rows) : scores;
    const double **column = PL_NEW(range->scratch, const double *, size);
    if (range->scratch->failed)
        return PL_OK;
    for (size_t k = 0; k < last; k++) {
        column[k] = job->forced.column[k];
        start[k] = job->start[k];
    }
    column[last] = by_row;
    pl_cox_job model = {.columns = {size, column}, .start = start, .robust = job->robust};
    pl_status status = PL_OK;
    for (size_t k = range->first; status == PL_OK && k < range->first + range->count; k++) {
        size_t gene = job->gene[k];
        pl_restore_scores(work->genes, gene, scores);
        for (size_t i = 0; job->patient && i < rows; i++)
            by_row[i] = scores[job->patient[i]];
        start[last] = job->z[gene] / sqrt(work->events);
        pl_arena arena = {0};
        pl_cox fit;
        status = pl_cox_fit(range->context, &arena, work->sets, &model, &fit);
        work->estimate[k] = work->variance[k] = NAN;
        if (status == PL_OK && fit.converged && !is_unbounded(&fit, size)) {
            double sd =
                job->patient ? pl_column_moments(work->genes->n, scores).sd / pl_column_moments(rows, by_row).sd : 1;
            work->estimate[k] = sd * fit.estimate[last];
            work->variance[k] = sd * sd * (job->robust ? fit.robust : fit.covariance)[size * size - 1];
        }
        pl_arena_free(&arena);
    }
    return status;
}

pl_status pl_gene_effects(pl_context *context, const pl_genes *genes, const pl_effects_job *job, double *estimate,
                          double *variance) {
    pl_arena arena = {0};
    fitting work = {genes, job, pl_risk_sets_open(&arena, &job->outcome, PL_EFRON), .estimate = estimate,
                    .variance = variance};
    for (size_t i = 0; i < job->outcome.n; i++)
        work.events += job->outcome.event[i];
    pl_status status =
        work.sets ? pl_for_ranges(context, job->count, GENES_A_TASK, fit_range, &work) : pl_out_of_memory(context);
    pl_arena_free(&arena);
    return status;
}
