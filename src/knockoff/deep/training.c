/* Adam on random clusters and rows. The layout's rows are in random order, so its last ones serve as held-out rows. */
#include "knockoff/deep/loss.h"
#include "knockoff/deep/machine.h"
#include "plateau/random.h"

enum {
    STEPS = 600,
    STEPS_PER_CHECK = 100,
    BATCHES_PER_STEP = 4,
    HELD_OUT_BATCHES = 256,
    MOST_DRAWS = 8,
    COLUMNS_WANTED = 8000, /* over all the Gaussian draws, so that their noise cannot be learned by heart */
    FEWEST_ROWS = 40,
    CELLS = PL_BATCH_ROWS * PL_BATCH_COLUMNS
};

static const double RATE = 0.004, MOMENTUM = 0.9, SQUARES_MOMENTUM = 0.99;

typedef struct {
    pl_batch batch;
    pl_knockoff_cell cell[CELLS];
    double input[CELLS][PL_NET_INPUTS], output[CELLS][PL_NET_OUTPUTS], memory[CELLS * PL_NET_MEMORY];
    pl_network gradient;
    pl_machine_loss loss;
} workspace;

typedef struct {
    const pl_machine *machine;
    size_t draws, training_rows;
    double **drawn[MOST_DRAWS];
    workspace *workspace; /* BATCHES_PER_STEP of them */
    uint64_t seed;
    size_t step; /* 0 for the held-out rows */
} trainer;

static size_t add_member(size_t *member, size_t count, size_t place) {
    for (size_t k = 0; k < count; k++)
        if (member[k] == place)
            return count;
    if (count < PL_BATCH_COLUMNS)
        member[count++] = place;
    return count;
}

/* Grows a cluster along the links of the precision, and starts again at a random column when they run out. */
static void choose_columns(const pl_precision *precision, pl_rng *rng, size_t wanted, size_t *member) {
    for (size_t count = 0, next = 0; count < wanted; next++) {
        while (count == next)
            count = add_member(member, count, gsl_rng_uniform_int(&rng->gsl, precision->p));
        size_t j = member[next];
        for (size_t k = 0; k < precision->regression[j].count; k++)
            count = add_member(member, count, precision->regression[j].parent[k].other);
        for (size_t k = precision->first_child[j]; k < precision->first_child[j + 1]; k++)
            count = add_member(member, count, precision->child[k].other);
    }
}

/* Fills the cells and inputs from a run of rows that starts anywhere among those available. */
static void choose_cells(const trainer *job, pl_rng *rng, workspace *work) {
    const pl_layout *layout = &job->machine->gaussian->layout;
    size_t first = job->step > 0 ? 0 : job->training_rows;
    size_t available = job->step > 0 ? job->training_rows : layout->n - first, member[PL_BATCH_COLUMNS] = {0};
    size_t start = gsl_rng_uniform_int(&rng->gsl, available);
    double *const *drawn = job->drawn[gsl_rng_uniform_int(&rng->gsl, job->draws)];
    pl_batch *batch = &work->batch;
    batch->rows = pl_smaller(PL_BATCH_ROWS, available);
    batch->columns = pl_smaller(PL_BATCH_COLUMNS, layout->p);
    batch->swapped = pl_random_bits(rng);
    choose_columns(&job->machine->gaussian->sparse.precision, rng, batch->columns, member);
    for (size_t a = 0, at = 0; a < batch->columns; a++) {
        for (size_t i = 0; i < batch->rows; i++, at++) {
            size_t row = layout->row[first + (start + i) % available];
            work->cell[at] =
                pl_machine_cell(job->machine, member[a], row, drawn[layout->position[member[a]]][row], work->input[at]);
            batch->target[i][a] = work->cell[at].gaussian - work->cell[at].x;
        }
    }
}

static pl_machine_loss score_cells(const pl_network *network, workspace *work, bool with_gradient) {
    pl_batch *batch = &work->batch;
    size_t cells = batch->rows * batch->columns;
    pl_network_forward(network, cells, *work->input, work->memory, *work->output);
    for (size_t at = 0; at < cells; at++) {
        double *pair = batch->pair[at % batch->rows] + at / batch->rows;
        pair[0] = work->cell[at].x;
        pair[PL_BATCH_COLUMNS] = pl_corrected(&work->cell[at], work->output[at]);
    }
    pl_machine_loss loss = pl_batch_loss(batch);
    if (with_gradient) {
        for (size_t at = 0; at < cells; at++)
            for (size_t k = 0; k < PL_NET_OUTPUTS; k++)
                work->output[at][k] = batch->slope[at % batch->rows][at / batch->rows] * work->cell[at].lever[k];
        pl_network_backward(network, cells, *work->input, work->memory, *work->output, &work->gradient);
    }
    return loss;
}

static void add_loss(pl_machine_loss *sum, pl_machine_loss loss, double weight) {
    sum->mmd_full += weight * loss.mmd_full;
    sum->mmd_partial += weight * loss.mmd_partial;
    sum->moments += weight * loss.moments;
    sum->sizes += weight * loss.sizes;
    sum->correlation += weight * loss.correlation;
}

/* One batch and its gradient, or this task's share of the held-out batches, which are the same at every check. */
static pl_status run_batches(pl_context *context, void *data, size_t index) {
    const trainer *job = data;
    workspace *work = &job->workspace[index];
    pl_rng rng;
    pl_rng_open(&rng, job->seed, job->step * BATCHES_PER_STEP + index);
    work->loss = (pl_machine_loss){0};
    for (size_t left = job->step > 0 ? 1 : HELD_OUT_BATCHES / BATCHES_PER_STEP; left > 0; left--) {
        choose_cells(job, &rng, work);
        add_loss(&work->loss, score_cells(&job->machine->network, work, job->step > 0), 1);
    }
    return pl_progress(context, 1);
}

static pl_status held_out_loss(pl_context *context, trainer *job, pl_machine_loss *loss) {
    job->step = 0;
    pl_status status = pl_parallel(context, BATCHES_PER_STEP, run_batches, job);
    *loss = (pl_machine_loss){0};
    for (size_t b = 0; b < BATCHES_PER_STEP; b++)
        add_loss(loss, job->workspace[b].loss, 1. / HELD_OUT_BATCHES);
    return status;
}

typedef struct {
    pl_network mean, squares, best;
} optimizer;

static void descend(const trainer *job, optimizer *state, pl_network *network) {
    double step = (double)job->step, rate = RATE * (1 - (step - 1) / STEPS);
    double mean_weight = 1 - pow(MOMENTUM, step), squares_weight = 1 - pow(SQUARES_MOMENTUM, step);
    for (size_t k = 0; k < PL_NET_WEIGHTS; k++) {
        double slope = 0, *mean = &state->mean.flat[k], *squares = &state->squares.flat[k];
        for (size_t b = 0; b < BATCHES_PER_STEP; b++)
            slope += job->workspace[b].gradient.flat[k];
        *mean += (1 - MOMENTUM) * (slope - *mean);
        *squares += (1 - SQUARES_MOMENTUM) * (slope * slope - *squares);
        network->flat[k] -= rate * *mean / mean_weight / (sqrt(*squares / squares_weight) + 1e-8);
    }
}

static pl_status optimize(pl_stage *stage, trainer *job, optimizer *state, pl_machine *machine) {
    pl_machine_facts *facts = &machine->facts;
    pl_status status = held_out_loss(&stage->context, job, &facts->before);
    facts->after = facts->before;
    state->best = machine->network;
    for (size_t step = 1; status == PL_OK && step <= STEPS; step++) {
        job->step = step;
        status = pl_parallel(pl_stage_until(stage, (double)step / STEPS), BATCHES_PER_STEP, run_batches, job);
        descend(job, state, &machine->network);
        if (status != PL_OK || step % STEPS_PER_CHECK != 0)
            continue;
        pl_machine_loss loss;
        status = held_out_loss(&stage->context, job, &loss);
        if (pl_total_loss(loss) < pl_total_loss(facts->after)) {
            facts->after = loss;
            facts->steps = step;
            state->best = machine->network;
        }
    }
    machine->network = state->best;
    return status;
}

pl_status pl_machine_train(pl_context *context, uint64_t seed, pl_machine *machine) {
    const pl_gaussian *gaussian = machine->gaussian;
    size_t n = gaussian->layout.n;
    if (n < FEWEST_ROWS)
        return pl_fail(context, PL_BAD_INPUT, "deep knockoffs need at least %d rows, not %zu; use copula knockoffs",
                       FEWEST_ROWS, n);
    machine->facts.held_out = n / 4;
    pl_network_start(&machine->network, seed);
    pl_arena scratch = {0};
    trainer job = {.machine = machine,
                   .draws = pl_smaller(MOST_DRAWS, 1 + COLUMNS_WANTED / gaussian->layout.p),
                   .training_rows = n - machine->facts.held_out,
                   .workspace = PL_NEW(&scratch, workspace, BATCHES_PER_STEP),
                   .seed = pl_derive_seed(seed, MOST_DRAWS)};
    optimizer *state = PL_NEW(&scratch, optimizer, 1);
    pl_stage stage = {.job = context};
    pl_context *drawing = pl_stage_until(&stage, 0);
    pl_status status = PL_OK;
    for (size_t k = 0; status == PL_OK && k < job.draws; k++) {
        job.drawn[k] = pl_new_columns(&scratch, n, gaussian->columns.count);
        status = scratch.failed ? pl_out_of_memory(drawing)
                                : pl_gaussian_draw_first(drawing, gaussian, pl_derive_seed(seed, k), job.drawn[k]);
    }
    if (status == PL_OK)
        status = optimize(&stage, &job, state, machine);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}
