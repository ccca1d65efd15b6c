/* The chains of the posterior sampler, and the order in which they visit genes.
 *
 * A round has several sweeps. Each sweep visits a slice of all genes, then the promising ones, then the terms that are
 * always in. The least promising genes are dormant: a slice skips them, except at a roll call every few rounds, one of
 * which follows the warm-up. Promise is a gene's average probability so far, so the schedule settles as the chain
 * grows. */
#include "plateau/posterior.h"

#include "base/simd.h"
#include "posterior/posterior_data.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_float.h>
#include <math.h>

enum { CHAINS = 4, FEWEST_SWEEPS = 4, MOST_SWEEPS = 32, GENES_A_SWEEP = 500, GENES_A_POLL = 4096, ROLL_CALL = 4 };

static const double PROMISING = 1.5; /* times the square root of the number of genes */
static const double DORMANT = 0.25;  /* times the mean probability of a gene */

/* The inclusion rate is Beta(RATE_SHAPE, RATE_SHAPE * genes / EXPECTED_GENES), and tau2 is inverse-gamma. */
static const double RATE_SHAPE = 2, EXPECTED_GENES = 10, SLAB_SHAPE = 2, SLAB_SCALE = 0.2;

/* In latency each signal that is found makes the others clearer, so the warm-up lets many genes in at once. */
static const double WARM_GENES = 30;

static const double INTERCEPT_SD[PL_PARTS] = {3, 10}, FORCED_SD = 2, SHAPE_SD = 20;

typedef struct {
    term_value value;
    float chance; /* summed over all visits, the warm-up's included */
    uint32_t visits, tallied_visits;
} gene_state;

typedef struct {
    term_value intercept, *forced;
    gene_state *gene;
    float *promise, dormant_below; /* of each gene's average probability */
    size_t *promising, promising_count;
    size_t included;
    double squares; /* of the included genes' coefficients */
    model_term prior;
    float *probability, *effect; /* summed over the tallied visits */
} part_state;

typedef struct {
    walker walk;
    term_value shape;
    part_state part[PL_PARTS];
} chain_state;

typedef struct {
    const pl_posterior_settings *settings;
    packed_problem data;
    size_t sweeps, warm_up;
    chain_state *chain[CHAINS];
} sampler;

static row_state new_rows(pl_arena *arena, size_t rows) {
    row_state state = {.loglik = PL_NEW(arena, float, rows)};
    for (int k = 0; k < PL_PARTS; k++) {
        state.predictor[k] = PL_NEW(arena, float, rows);
        state.slope[k] = PL_NEW(arena, float, rows);
        state.curvature[k] = PL_NEW(arena, float, rows);
    }
    return state;
}

static chain_state *new_chain(pl_arena *arena, const packed_problem *data, size_t copies) {
    chain_state *chain = PL_NEW(arena, chain_state, 1);
    if (!chain)
        return NULL;
    chain->walk = (walker){.rows = data->rows,
                           .event = data->event,
                           .censored = data->censored,
                           .current = new_rows(arena, data->rows),
                           .trial = new_rows(arena, data->rows),
                           .working = PL_NEW(arena, float, data->rows)};
    for (int k = 0; k < PL_PARTS; k++) {
        size_t genes = data->part[k].genes;
        chain->part[k] = (part_state){.forced = PL_NEW(arena, term_value, data->part[k].forced_count),
                                      .gene = PL_NEW(arena, gene_state, genes),
                                      .promise = PL_NEW(arena, float, genes),
                                      .promising = PL_NEW(arena, size_t, genes),
                                      .prior = {.part = k, .copies = copies},
                                      .probability = PL_NEW(arena, float, genes *copies),
                                      .effect = PL_NEW(arena, float, genes *copies)};
    }
    return chain;
}

static void start_chain(const packed_problem *data, chain_state *chain) {
    chain->shape.coefficient = (float)data->start_shape;
    pl_walker_shift(&chain->walk, PL_LATENCY, &data->log_time, chain->shape.coefficient);
    for (int k = 0; k < PL_PARTS; k++) {
        part_state *part = &chain->part[k];
        part->intercept.coefficient = (float)data->start_intercept[k];
        pl_walker_shift(&chain->walk, k, &data->ones, part->intercept.coefficient);
        for (size_t j = 0; j < data->part[k].genes; j++)
            part->gene[j].value.copy = TERM_OUT;
    }
}

static void move_fixed(walker *walk, int part, const packed_column *column, double sd, double events,
                       term_value *value) {
    model_term term = {.part = part, .column = column, .copies = 1, .precision = 1 / (sd * sd), .events = events};
    pl_walker_move(walk, &term, value, NULL, NULL);
}

/* Gibbs steps for the inclusion rate and the variance of effects. */
static void draw_prior(pl_rng *rng, bool warming, size_t genes, part_state *part) {
    double in = gsl_ran_gamma(&rng->gsl, RATE_SHAPE + (double)part->included, 1);
    double out = gsl_ran_gamma(
        &rng->gsl, fmax(1, RATE_SHAPE * (double)genes / EXPECTED_GENES) + (double)(genes - part->included), 1);
    part->prior.odds = (warming ? WARM_GENES / ((double)genes + WARM_GENES) : in / out) / (double)part->prior.copies;
    part->prior.precision =
        gsl_ran_gamma(&rng->gsl, SLAB_SHAPE + (double)part->included / 2, 1 / (SLAB_SCALE + part->squares / 2));
}

static void move_all_but_genes(const sampler *job, chain_state *chain) {
    const packed_problem *data = &job->data;
    for (int k = 0; k < PL_PARTS; k++) {
        part_state *part = &chain->part[k];
        move_fixed(&chain->walk, k, &data->ones, INTERCEPT_SD[k], 0, &part->intercept);
        for (size_t j = 0; j < data->part[k].forced_count; j++)
            move_fixed(&chain->walk, k, &data->part[k].forced[j], FORCED_SD, 0, &part->forced[j]);
        draw_prior(&chain->walk.rng, chain->walk.warming, data->part[k].genes, part);
    }
    double shape_sd = fmax(SHAPE_SD, 5 * data->start_shape); /* events at nearly one time need a very large shape */
    if (!job->settings->exponential)
        move_fixed(&chain->walk, PL_LATENCY, &data->log_time, shape_sd, data->events, &chain->shape);
}

static void move_gene(const sampler *job, chain_state *chain, int k, size_t j) {
    part_state *part = &chain->part[k];
    gene_state *gene = &part->gene[j];
    term_value before = gene->value;
    size_t first = j * part->prior.copies;
    bool tallied = !chain->walk.warming;
    part->prior.column = &job->data.part[k].candidates[first];
    gene->chance += (float)pl_walker_move(&chain->walk, &part->prior, &gene->value,
                                          tallied ? part->probability + first : NULL, part->effect + first);
    gene->visits++;
    gene->tallied_visits += tallied;
    part->included += gene->value.copy != TERM_OUT;
    part->included -= before.copy != TERM_OUT;
    part->squares +=
        (double)gene->value.coefficient * gene->value.coefficient - (double)before.coefficient * before.coefficient;
}

/* As many as are usually in, and more for a larger pool. */
static void list_promising(size_t genes, part_state *part) {
    double usually_in = 0;
    for (size_t j = 0; j < genes; j++) {
        part->promise[j] = part->gene[j].chance / (float)part->gene[j].visits;
        usually_in += part->promise[j];
    }
    part->dormant_below = (float)(DORMANT * usually_in / fmax(1, (double)genes));
    part->promising_count = (size_t)fmin((double)genes, usually_in + PROMISING * sqrt((double)genes));
    gsl_sort_float_largest_index(part->promising, part->promising_count, part->promise, 1, genes);
}

static size_t most_genes(const packed_problem *data) {
    size_t incidence = data->part[PL_INCIDENCE].genes, latency = data->part[PL_LATENCY].genes;
    return incidence > latency ? incidence : latency;
}

static bool is_due(const sampler *job, const chain_state *chain, int k, size_t j, size_t round) {
    const part_state *part = &chain->part[k];
    bool roll_call = round == 0 || (round + ROLL_CALL - job->warm_up % ROLL_CALL) % ROLL_CALL == 0;
    return j < job->data.part[k].genes && (roll_call || part->promise[j] >= part->dormant_below);
}

static size_t next_due(const sampler *job, const chain_state *chain, size_t j, size_t end, size_t round) {
    while (j < end && !is_due(job, chain, PL_INCIDENCE, j, round) && !is_due(job, chain, PL_LATENCY, j, round))
        j++;
    return j;
}

/* A sweep jumps between genes, and would otherwise spend half its time waiting for each one's columns. */
PL_INLINE void prefetch_gene(const sampler *job, int k, size_t j) {
    enum { LINE = 64, MOST_BYTES = 8192 };
    const packed_part *part = &job->data.part[k];
    if (j >= part->genes)
        return;
    const char *columns = (const char *)part->candidates[j * job->settings->copies].value;
    size_t bytes = job->settings->copies * job->data.rows * sizeof(int16_t);
    for (size_t offset = 0; offset < bytes && offset < MOST_BYTES; offset += LINE)
        __builtin_prefetch(columns + offset, 0, 2);
}

static pl_status run_sweep(pl_context *context, const sampler *job, chain_state *chain, size_t round, size_t slice) {
    size_t genes = most_genes(&job->data), first = genes * slice / job->sweeps, end = genes * (slice + 1) / job->sweeps;
    double done = (double)round / (double)(job->warm_up + job->settings->rounds);
    move_all_but_genes(job, chain);
    for (size_t j = next_due(job, chain, first, end, round), next, visited = 0; j < end; j = next) {
        next = next_due(job, chain, j + 1, end, round);
        prefetch_gene(job, next < job->data.part[PL_LATENCY].genes ? PL_LATENCY : PL_INCIDENCE, next);
        for (int k = 0; k < PL_PARTS; k++) /* both at once, while the gene's columns are in the cache */
            if (is_due(job, chain, k, j, round))
                move_gene(job, chain, k, j);
        if (++visited % GENES_A_POLL == 0 && pl_progress(context, done) != PL_OK)
            return PL_CANCELLED;
    }
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t i = 0; i < chain->part[k].promising_count; i++) {
            if (i + 1 < chain->part[k].promising_count)
                prefetch_gene(job, k, chain->part[k].promising[i + 1]);
            move_gene(job, chain, k, chain->part[k].promising[i]);
        }
    return pl_progress(context, done);
}

static pl_status run_chain(pl_context *context, void *data, size_t index) {
    enum { SETTLING_MOVES = 10 };
    const sampler *job = data;
    chain_state *chain = job->chain[index];
    pl_rng_open(&chain->walk.rng, job->settings->seed, index);
    start_chain(&job->data, chain);
    chain->walk.warming = true;
    for (int i = 0; i < SETTLING_MOVES; i++)
        move_all_but_genes(job, chain);
    size_t rounds = job->warm_up + job->settings->rounds;
    pl_status status = PL_OK;
    for (size_t round = 0; round < rounds && status == PL_OK; round++) {
        chain->walk.warming = round < job->warm_up;
        for (size_t sweep = 0; sweep < job->sweeps && status == PL_OK; sweep++) {
            size_t slice = (sweep + index * job->sweeps / CHAINS) % job->sweeps; /* chains meet different genes first */
            status = run_sweep(context, job, chain, round, slice);
        }
        for (int k = 0; k < PL_PARTS; k++)
            list_promising(job->data.part[k].genes, &chain->part[k]);
    }
    return status;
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
    job->warm_up = 3 + job->settings->rounds / 3;
    for (size_t c = 0; c < CHAINS; c++)
        job->chain[c] = new_chain(arena, &job->data, job->settings->copies);
    return arena->failed ? pl_out_of_memory(context) : pl_parallel(context, CHAINS, run_chain, job);
}

pl_status pl_sample_posterior(pl_context *context, const pl_problem *problem, const pl_posterior_settings *settings,
                              const pl_posterior result[PL_PARTS]) {
    if (settings->copies < 1 || settings->copies > PL_MOST_COPIES || settings->rounds < 1)
        return pl_fail(context, PL_BAD_INPUT, "the posterior needs a round, and 1 to %d copies of each gene",
                       PL_MOST_COPIES);
    for (int k = 0; k < PL_PARTS; k++)
        if (problem->part[k].candidates.count % settings->copies != 0)
            return pl_fail(context, PL_BAD_INPUT, "every gene must have the same number of copies");
    pl_arena arena = {0};
    sampler job = {.settings = settings};
    pl_status status = sample(context, &arena, problem, &job);
    for (int k = 0; k < PL_PARTS && status == PL_OK; k++)
        average_chains(&job, k, &result[k]);
    pl_arena_free(&arena);
    return status;
}
