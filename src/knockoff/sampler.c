/* Every construction is Gaussian at heart. The copula and the groups change the columns on the way in, and change the
 * knockoffs back on the way out, after the deep machine has corrected them. */
#include "knockoff/copula.h"
#include "knockoff/deep/machine.h"
#include "knockoff/groups.h"
#include "plateau/random.h"

enum { LAYOUT_SEED, MODEL_SEED, MACHINE_SEED };

struct pl_sampler {
    pl_knockoff_settings settings;
    pl_knockoff_facts facts;
    pl_copula copula;
    pl_grouping grouping;
    pl_gaussian gaussian;
    pl_machine machine;
};

typedef struct {
    pl_stage stage;
    pl_arena *arena;
    pl_knockoff_data data; /* with the columns as the steps so far have left them */
    const pl_knockoff_settings *settings;
    pl_sampler *sampler;
} fitting;

static uint64_t seed_for(const fitting *job, uint64_t purpose) {
    return pl_derive_seed(job->settings->seed, purpose);
}

/* Makes these the columns that the next step works on. */
static pl_status adopt(fitting *job, const double *const *column) {
    pl_gaussian *gaussian = &job->sampler->gaussian;
    job->data.columns.column = column;
    gaussian->columns = job->data.columns;
    return pl_layout_make(pl_stage_until(&job->stage, job->stage.to + 0.02), job->arena, &job->data,
                          seed_for(job, LAYOUT_SEED), &gaussian->layout);
}

static pl_status survey(fitting *job) {
    size_t p = job->data.columns.count;
    const double **column = PL_NEW(job->arena, const double *, p);
    bool *duplicate = PL_NEW(job->arena, bool, p);
    if (job->arena->failed)
        return pl_out_of_memory(&job->stage.context);
    for (size_t j = 0; j < p; j++)
        column[j] = job->data.columns.column[j];
    pl_status status = adopt(job, column);
    const pl_layout *layout = &job->sampler->gaussian.layout;
    job->sampler->facts = (pl_knockoff_facts){.constant = layout->constant, .duplicate = duplicate};
    return status == PL_OK ? pl_mark_duplicates(pl_stage_until(&job->stage, 0.03), layout, duplicate) : status;
}

static pl_status take_scores(fitting *job) {
    pl_sampler *sampler = job->sampler;
    pl_status status = pl_copula_score(pl_stage_until(&job->stage, 0.2), job->arena, &sampler->gaussian.layout,
                                       job->data.columns, &sampler->copula);
    return status == PL_OK ? adopt(job, sampler->copula.score) : status;
}

static pl_status take_groups(fitting *job) {
    pl_sampler *sampler = job->sampler;
    pl_status status = pl_groups_form(pl_stage_until(&job->stage, 0.4), job->arena, &sampler->gaussian.layout,
                                      job->data.columns, job->settings->group_correlation, &sampler->grouping);
    sampler->facts.group = sampler->grouping.group;
    return status == PL_OK ? adopt(job, sampler->grouping.component) : status;
}

static pl_status fit_shrinkage(fitting *job) {
    pl_gaussian *gaussian = &job->sampler->gaussian;
    pl_status status = pl_shrinkage_fit(pl_stage_until(&job->stage, 1), job->arena, &gaussian->layout, gaussian->copies,
                                        &gaussian->shrinkage);
    gaussian->s = gaussian->shrinkage.s;
    job->sampler->facts.shrinkage = gaussian->shrinkage.intensity;
    return status;
}

static pl_status fit_sparse(fitting *job, double until) {
    pl_gaussian *gaussian = &job->sampler->gaussian;
    pl_status status = pl_sparse_fit(pl_stage_until(&job->stage, until), job->arena, &gaussian->layout,
                                     gaussian->copies, seed_for(job, MODEL_SEED), &gaussian->sparse);
    if (status != PL_OK)
        return status;
    gaussian->s = gaussian->sparse.s;
    job->sampler->facts.factors = gaussian->sparse.factors;
    job->sampler->facts.links = gaussian->sparse.precision.first_child[gaussian->layout.p];
    return PL_OK;
}

static pl_status fit_deep(fitting *job) {
    pl_sampler *sampler = job->sampler;
    pl_status status = fit_sparse(job, 0.5);
    if (status == PL_OK)
        status =
            pl_machine_prepare(pl_stage_until(&job->stage, 0.55), job->arena, &sampler->gaussian, &sampler->machine);
    if (status == PL_OK)
        status = pl_machine_train(pl_stage_until(&job->stage, 1), seed_for(job, MACHINE_SEED), &sampler->machine);
    sampler->facts.machine = &sampler->machine.facts;
    return status;
}

static pl_status fit(fitting *job) {
    pl_knockoff_kind kind = job->settings->kind;
    pl_status status = survey(job);
    if (status == PL_OK && (kind == PL_KNOCKOFFS_COPULA || kind == PL_KNOCKOFFS_DEEP))
        status = take_scores(job);
    if (status == PL_OK && job->settings->group_correlation > 0)
        status = take_groups(job);
    if (status != PL_OK || job->sampler->gaussian.layout.p == 0)
        return status;
    if (kind == PL_KNOCKOFFS_DEEP)
        return fit_deep(job);
    return kind == PL_KNOCKOFFS_SHRINKAGE ? fit_shrinkage(job) : fit_sparse(job, 1);
}

pl_status pl_sampler_fit(pl_context *context, pl_arena *arena, const pl_knockoff_data *data,
                         const pl_knockoff_settings *settings, const pl_sampler **sampler) {
    if (settings->copies < 1 || settings->copies > PL_MOST_KNOCKOFF_COPIES)
        return pl_fail(context, PL_BAD_INPUT, "there must be 1 to %d copies", PL_MOST_KNOCKOFF_COPIES);
    fitting job = {{.job = context}, arena, *data, settings, PL_NEW(arena, pl_sampler, 1)};
    if (!job.sampler)
        return pl_out_of_memory(context);
    job.sampler->settings = *settings;
    job.sampler->gaussian.copies = settings->copies;
    pl_status status = fit(&job);
    *sampler = status == PL_OK ? job.sampler : NULL;
    return pl_stage_end(&job.stage, status);
}

pl_status pl_sampler_with_copies(pl_context *context, pl_arena *arena, const pl_sampler *fitted, size_t copies,
                                 const pl_sampler **sampler) {
    pl_knockoff_kind kind = fitted->settings.kind;
    if (copies < 1 || copies > PL_MOST_KNOCKOFF_COPIES || kind == PL_KNOCKOFFS_SHRINKAGE || kind == PL_KNOCKOFFS_DEEP)
        return pl_fail(context, PL_BAD_INPUT, "this model cannot give %zu copies", copies);
    pl_sampler *other = PL_NEW(arena, pl_sampler, 1);
    if (!other)
        return pl_out_of_memory(context);
    *other = *fitted;
    pl_gaussian *gaussian = &other->gaussian;
    gaussian->copies = copies;
    uint64_t seed = pl_derive_seed(fitted->settings.seed, MODEL_SEED);
    pl_status status =
        gaussian->layout.p > 0 ? pl_sparse_separate(context, arena, copies, seed, &gaussian->sparse) : PL_OK;
    gaussian->s = gaussian->sparse.s;
    *sampler = status == PL_OK ? other : NULL;
    return status;
}

pl_knockoff_facts pl_sampler_facts(const pl_sampler *sampler) {
    return sampler->facts;
}

struct pl_drawing {
    const pl_sampler *sampler;
    pl_gaussian_drawing gaussian;
};

pl_status pl_sampler_begin(pl_context *context, pl_arena *arena, const pl_sampler *sampler, uint64_t seed,
                           pl_drawing **drawing) {
    pl_drawing *begun = PL_NEW(arena, pl_drawing, 1);
    if (!begun)
        return pl_out_of_memory(context);
    begun->sampler = sampler;
    pl_status status = pl_gaussian_begin(context, arena, &sampler->gaussian, seed, &begun->gaussian);
    *drawing = status == PL_OK ? begun : NULL;
    return status;
}

pl_status pl_sampler_copy(pl_context *context, const pl_drawing *drawing, size_t copy, double *const *knockoff) {
    const pl_sampler *sampler = drawing->sampler;
    pl_stage stage = {.job = context};
    pl_status status =
        pl_gaussian_copy(pl_stage_until(&stage, sampler->copula.score ? 0.2 : 1), &drawing->gaussian, copy, knockoff);
    pl_context *rest = status == PL_OK ? pl_stage_until(&stage, 1) : NULL;
    if (status == PL_OK && sampler->machine.facts.steps > 0)
        status = pl_machine_correct(rest, &sampler->machine, knockoff);
    if (status == PL_OK && sampler->grouping.group)
        status = pl_groups_restore(rest, &sampler->grouping, knockoff);
    if (status == PL_OK && sampler->copula.score)
        status = pl_copula_restore(rest, &sampler->copula, knockoff);
    return pl_stage_end(&stage, status);
}
