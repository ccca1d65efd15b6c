/* The chains of the posterior sampler, and the order in which they visit genes.
 *
 * A round has several sweeps. Each sweep visits a slice of all genes, then the likely ones, then the terms that are
 * always in. The least likely genes are dormant: a slice skips them, except in a full scan every few rounds, one of
 * which follows the warm-up. Genes are ranked by their average probability so far, so the schedule settles as the chain
 * grows. A part that is aside has its slices in full scans only, and its likely genes in every fourth sweep. */
#include "plateau/posterior.h"

#include "base/simd.h"
#include "base/sizes.h"
#include "posterior/posterior_data.h"
#include "posterior/posterior_visits.h"

#include <gsl/gsl_sort_float.h>
#include <math.h>

enum {
    CHAINS = 4,
    FEWEST_SWEEPS = 4,
    MOST_SWEEPS = 32,
    GENES_A_SWEEP = 500,
    GENES_A_BLOCK = 128, /* both parts visit them while their columns are in the cache */
    BLOCKS_A_POLL = 32,
    FULL_SCAN_INTERVAL = 4
};
enum { FEWEST_WARM_ROUNDS = 3, MOST_WARM_ROUNDS = 30, ASIDE_INTERVAL = 4 };

static const double LIKELY = 1.5;   /* times the square root of the number of genes */
static const double DORMANT = 0.25; /* times the mean probability of a gene */

/* Signals that are yet to be found spread the times out, and a chain that explains this by a low shape stays there for
 * long. So the first half of the warm-up holds the shape at this multiple of the start. */
static const double WARM_SHAPE = 1.5;

static const double INTERCEPT_SD[PL_PARTS] = {3, 10}, FORCED_SD = 2, BASELINE_SD = 20, LAW_SD = 2;

typedef struct {
    size_t sweeps;
    double *residual[PL_PARTS];
} residual_sums;

typedef struct {
    pl_arena scratch; /* holds the walker's rows, from the chain's first round to its last */
    walker walk;
    bool shape_held;
    size_t round; /* the next one */
    part_state part[PL_PARTS];
    residual_sums all, *present; /* for each absence, over the sweeps in which one of its genes is in, which are few */
} chain_state;

typedef struct {
    const pl_posterior_settings *settings;
    packed_problem data;
    size_t sweeps, warm_up;
    chain_state *chain[CHAINS];
} sampler;

static row_state new_rows(pl_arena *arena, size_t rows) {
    row_state state = {.exact.value = PL_NEW(arena, float, rows)};
    for (int k = 0; k < PL_PARTS; k++) {
        state.exact.predictor[k] = PL_NEW(arena, float, rows);
        state.exact.slope[k] = PL_NEW(arena, float, rows);
        state.exact.curvature[k] = PL_NEW(arena, float, rows);
        state.rounded[k].slope = PL_NEW(arena, int16_t, rows);
    }
    return state;
}

static residual_sums new_sums(pl_arena *arena, size_t rows) {
    return (residual_sums){.residual = {PL_NEW(arena, double, rows), PL_NEW(arena, double, rows)}};
}

/* A sweep jumps between genes, and would spend half its time waiting for columns that are not prefetched. */
enum { CACHED_VALUES = 1 << 22, MOST_FETCHED = 2048 };

static chain_state *new_chain(pl_arena *arena, const sampler *job) {
    const packed_problem *data = &job->data;
    size_t copies = job->settings->copies, absences = job->settings->absences;
    chain_state *chain = PL_NEW(arena, chain_state, 1);
    if (!chain)
        return NULL;
    for (int k = 0; k < PL_PARTS; k++) {
        size_t genes = data->part[k].genes;
        chain->part[k] = (part_state){
            .column = data->part[k].candidates,
            .fetched = genes * copies * data->rows > CACHED_VALUES ? pl_smaller(data->rows, MOST_FETCHED) : 0,
            .forced = PL_NEW(arena, term_value, data->part[k].forced_count),
            .gene = PL_NEW(arena, gene_state, genes),
            .average = PL_NEW(arena, float, genes),
            .likely = PL_NEW(arena, size_t, genes),
            .prior = {.part = k, .copies = copies},
            .probability = PL_NEW(arena, float, genes *copies),
            .effect = PL_NEW(arena, float, genes *copies)};
    }
    chain->all = new_sums(arena, data->rows);
    chain->present = PL_NEW(arena, residual_sums, absences);
    for (size_t a = 0; chain->present && a < absences; a++)
        chain->present[a] = new_sums(arena, data->rows);
    return chain;
}

static bool are_one_column(size_t copies, const pl_packed_column *column) {
    bool same = true;
    for (size_t c = 1; c < copies; c++)
        same &= column[c].value == column[0].value;
    return same;
}

static pl_status start_chain(pl_context *context, const sampler *job, size_t index) {
    const packed_problem *data = &job->data;
    chain_state *chain = job->chain[index];
    pl_arena *arena = &chain->scratch;
    chain->walk = (walker){.rows = data->rows,
                           .current = new_rows(arena, data->rows),
                           .trial = new_rows(arena, data->rows),
                           .working = PL_NEW(arena, float, data->rows)};
    pl_rng_open(&chain->walk.rng, job->settings->seed, index);
    pl_likelihood *exact;
    pl_status status =
        pl_likelihood_open(context, arena, &data->clock, &data->outcome, (pl_likelihood_options){0}, &exact);
    if (status != PL_OK)
        return status;
    chain->walk.likelihood = pl_single_new(arena, exact);
    if (!chain->walk.likelihood)
        return pl_out_of_memory(context);
    double *theta = chain->walk.theta, intercept[PL_PARTS] = {pl_likelihood_start(exact, theta)};
    intercept[PL_LATENCY] = theta[0];
    theta[0] = 0;
    theta[1] *= data->clock.linear > 1 ? WARM_SHAPE : 1;
    pl_single_set(chain->walk.likelihood, theta);
    for (int k = 0; k < PL_PARTS; k++) {
        part_state *part = &chain->part[k];
        part->intercept.coefficient = (float)intercept[k];
        pl_walker_shift(&chain->walk, k, &data->ones, part->intercept.coefficient);
        for (size_t j = 0; j < data->part[k].genes; j++)
            part->gene[j] = (gene_state){
                .value.copy = TERM_OUT,
                .unmasked = are_one_column(part->prior.copies, data->part[k].candidates + j * part->prior.copies)};
    }
    return PL_OK;
}

static void move_fixed(walker *walk, int part, const pl_packed_column *column, double sd, term_value *value) {
    model_term term = {.part = part, .column = column, .copies = 1, .precision = (float)(1 / (sd * sd))};
    pl_walker_move(walk, &term, pl_walker_start(walk), value, NULL, NULL);
}

static void move_all_but_genes(const sampler *job, chain_state *chain) {
    const packed_problem *data = &job->data;
    for (int k = 0; k < PL_PARTS; k++) {
        part_state *part = &chain->part[k];
        move_fixed(&chain->walk, k, &data->ones, INTERCEPT_SD[k], &part->intercept);
        for (size_t j = 0; j < data->part[k].forced_count; j++)
            move_fixed(&chain->walk, k, &data->part[k].forced[j], FORCED_SD, &part->forced[j]);
        pl_draw_prior(&chain->walk, data->part[k].genes + job->settings->candidates[k].held_out, part->totals,
                      &part->prior);
    }
    for (size_t k = 1; k < data->clock.size && !chain->shape_held; k++)
        pl_walker_move_baseline(&chain->walk, k, k < data->clock.own ? BASELINE_SD : LAW_SD);
}

/* As many as are usually in, and more for a larger pool. */
static void list_likely(size_t genes, part_state *part) {
    double usually_in = 0;
    for (size_t j = 0; j < genes; j++) {
        part->average[j] = part->gene[j].chance / (float)part->gene[j].visits;
        usually_in += part->average[j];
    }
    part->dormant_below = (float)(DORMANT * usually_in / fmax(1, (double)genes));
    part->likely_count = (size_t)fmin((double)genes, usually_in + LIKELY * sqrt((double)genes));
    gsl_sort_float_largest_index(part->likely, part->likely_count, part->average, 1, genes);
}

static size_t most_genes(const packed_problem *data) {
    size_t incidence = data->part[PL_INCIDENCE].genes, latency = data->part[PL_LATENCY].genes;
    return incidence > latency ? incidence : latency;
}

static bool is_full_scan(const sampler *job, size_t round) {
    return round == 0 || (round + FULL_SCAN_INTERVAL - job->warm_up % FULL_SCAN_INTERVAL) % FULL_SCAN_INTERVAL == 0;
}

/* Visits the genes that are due among at most GENES_A_BLOCK. */
static void visit_block(const sampler *job, chain_state *chain, int k, size_t first, size_t end, bool full_scan) {
    part_state *part = &chain->part[k];
    if (job->settings->candidates[k].aside && !full_scan)
        return;
    size_t due[GENES_A_BLOCK], count = 0;
    for (size_t j = first; j < pl_smaller(end, job->data.part[k].genes); j++) {
        due[count] = j;
        count += full_scan | (part->average[j] >= part->dormant_below);
    }
    pl_visit_genes(&chain->walk, part, count, due);
}

PL_VECTORIZED static void add_residuals(const walker *walk, residual_sums *sums) {
    sums->sweeps++;
    for (int k = 0; k < PL_PARTS; k++) {
        const float *slope = walk->current.exact.slope[k];
        double *sum = sums->residual[k];
#pragma omp simd
        for (size_t i = 0; i < walk->rows; i++)
            sum[i] += slope[i];
    }
}

static void tally_residuals(const pl_posterior_settings *settings, chain_state *chain) {
    add_residuals(&chain->walk, &chain->all);
    for (size_t a = 0; a < settings->absences; a++) {
        const pl_absence *absence = &settings->absence[a];
        bool present = false;
        for (int k = 0; k < PL_PARTS; k++)
            for (size_t g = 0; g < absence->count[k]; g++)
                present |= chain->part[k].gene[absence->gene[k][g]].value.copy != TERM_OUT;
        if (present)
            add_residuals(&chain->walk, &chain->present[a]);
    }
}

static pl_status run_sweep(pl_context *context, const sampler *job, chain_state *chain, size_t round, size_t slice) {
    size_t genes = most_genes(&job->data), first = genes * slice / job->sweeps, end = genes * (slice + 1) / job->sweeps;
    double done = (double)round / (double)(job->warm_up + job->settings->rounds);
    move_all_but_genes(job, chain);
    for (size_t j = first, blocks = 1; j < end; j += GENES_A_BLOCK, blocks++) {
        for (int k = 0; k < PL_PARTS; k++)
            visit_block(job, chain, k, j, pl_smaller(j + GENES_A_BLOCK, end), is_full_scan(job, round));
        if (blocks % BLOCKS_A_POLL == 0 && pl_progress(context, done) != PL_OK)
            return PL_CANCELLED;
    }
    for (int k = 0; k < PL_PARTS; k++)
        if (!job->settings->candidates[k].aside || slice % ASIDE_INTERVAL == 0)
            pl_visit_genes(&chain->walk, &chain->part[k], chain->part[k].likely_count, chain->part[k].likely);
    if (job->settings->absences > 0 && !chain->walk.warming)
        tally_residuals(job->settings, chain);
    return pl_progress(context, done);
}

static pl_status run_round(pl_context *context, const sampler *job, size_t index) {
    enum { SETTLING_MOVES = 10 };
    chain_state *chain = job->chain[index];
    size_t round = chain->round++;
    chain->walk.warming = round < job->warm_up;
    chain->shape_held = round < job->warm_up / 2;
    for (int i = 0; round == 0 && i < SETTLING_MOVES; i++)
        move_all_but_genes(job, chain);
    pl_status status = PL_OK;
    for (size_t sweep = 0; sweep < job->sweeps && status == PL_OK; sweep++) {
        size_t slice = (sweep + index * job->sweeps / CHAINS) % job->sweeps; /* chains meet different genes first */
        status = run_sweep(context, job, chain, round, slice);
    }
    /* With few genes, rounds are many and so short that listing would take a good part of each. */
    bool listing = job->sweeps > FEWEST_SWEEPS || chain->walk.warming || is_full_scan(job, round);
    for (int k = 0; k < PL_PARTS && listing && status == PL_OK; k++)
        list_likely(job->data.part[k].genes, &chain->part[k]);
    return status;
}

static pl_status run_chain(pl_context *context, void *data, size_t index, double until) {
    const sampler *job = data;
    pl_status status = job->chain[index]->walk.rows > 0 ? PL_OK : start_chain(context, job, index);
    while (status == PL_OK && (double)job->chain[index]->round < until * (double)(job->warm_up + job->settings->rounds))
        status = run_round(context, job, index);
    if (until == 1)
        pl_arena_free(&job->chain[index]->scratch);
    return status;
}

static void average_residuals(const sampler *job, size_t a) {
    const pl_absence *absence = &job->settings->absence[a];
    size_t sweeps = 0;
    for (size_t c = 0; c < CHAINS; c++)
        sweeps += job->chain[c]->all.sweeps - job->chain[c]->present[a].sweeps;
    *absence->share = (double)sweeps / (double)(CHAINS * job->chain[0]->all.sweeps);
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < job->data.outcome.n; i++) {
            double sum = 0;
            for (size_t c = 0; c < CHAINS; c++)
                sum += job->chain[c]->all.residual[k][i] - job->chain[c]->present[a].residual[k][i];
            absence->residual[k][job->settings->order[i]] = sweeps > 0 ? sum / (double)sweeps : 0;
        }
}

static void average_chains(const sampler *job, int k, const pl_posterior *result) {
    size_t copies = job->settings->copies;
    for (size_t column = 0; column < job->data.part[k].genes * copies; column++) {
        size_t gene = column / copies;
        double probability = 0, effect = 0;
        for (size_t c = 0; c < CHAINS; c++) {
            const part_state *part = &job->chain[c]->part[k];
            double visits = part->gene[gene].tallied_visits;
            probability += part->probability[column] / visits;
            effect += part->effect[column] / visits;
        }
        result->probability[column] = fmin(fmax(probability / CHAINS, 0), 1);
        result->effect[column] = effect / CHAINS;
    }
}

static pl_status sample(pl_context *context, pl_arena *arena, const pl_problem *problem, sampler *job) {
    pl_status status = pl_pack_problem(context, arena, problem, job->settings, &job->data);
    if (status != PL_OK)
        return status;
    size_t sweeps = most_genes(&job->data) / GENES_A_SWEEP;
    job->sweeps = sweeps < FEWEST_SWEEPS ? FEWEST_SWEEPS : sweeps > MOST_SWEEPS ? MOST_SWEEPS : sweeps;
    job->warm_up = FEWEST_WARM_ROUNDS + pl_smaller(job->settings->rounds / 3, MOST_WARM_ROUNDS);
    for (size_t c = 0; c < CHAINS; c++)
        job->chain[c] = new_chain(arena, job);
    if (arena->failed)
        return pl_out_of_memory(context);
    status = pl_take_turns(context, CHAINS, run_chain, job);
    for (size_t c = 0; c < CHAINS; c++)
        pl_arena_free(&job->chain[c]->scratch);
    return status;
}

pl_status pl_sample_posterior(pl_context *context, const pl_problem *problem, const pl_posterior_settings *settings,
                              const pl_posterior result[PL_PARTS]) {
    if (settings->copies < 1 || settings->copies > PL_MOST_COPIES || settings->rounds < 1)
        return pl_fail(context, PL_BAD_INPUT, "the posterior needs a round, and 1 to %d copies of each gene",
                       PL_MOST_COPIES);
    if (pl_model_has_steps(&settings->model))
        return pl_fail(context, PL_BAD_INPUT, "the posterior needs a smooth baseline");
    for (int k = 0; k < PL_PARTS; k++)
        if (settings->candidates[k].count % settings->copies != 0)
            return pl_fail(context, PL_BAD_INPUT, "every gene must have the same number of copies");
    pl_arena arena = {0};
    sampler job = {.settings = settings};
    pl_status status = sample(context, &arena, problem, &job);
    for (int k = 0; k < PL_PARTS && status == PL_OK; k++)
        average_chains(&job, k, &result[k]);
    for (size_t a = 0; a < settings->absences && status == PL_OK; a++)
        average_residuals(&job, a);
    pl_arena_free(&arena);
    return status;
}
