#include "plateau/derivatives.h"

#include "solve/regression.h"

#include <math.h>

pl_status pl_differentiate(pl_context *context, pl_arena *arena, const pl_maximum_job *job, double *score,
                           double *information) {
    if (pl_model_has_steps(&job->model) || !job->start)
        return pl_fail(context, PL_BAD_INPUT, "derivatives need a smooth baseline and a start");
    const pl_clock clock = pl_clock_of(&job->model, &job->problem.outcome);
    pl_regression *regression;
    pl_status status = pl_regression_open(context, arena, &job->problem, &clock, &regression);
    if (status != PL_OK)
        return status;
    for (size_t j = 0; j < regression->columns; j++)
        if (regression->design.redundant[j])
            return PL_NUMERICAL;
    pl_regression_adopt(regression, job->start);
    if (!isfinite(regression->newton.value(regression, regression->parameters)))
        return PL_NUMERICAL;
    pl_regression_differentiate(regression);
    const size_t size = regression->size;
    for (size_t j = 0; j < size; j++) {
        score[j] = regression->score[j];
        for (size_t k = j; k < size; k++)
            information[j * size + k] = information[k * size + j] = regression->curvature.information[j * size + k];
    }
    return PL_OK;
}
