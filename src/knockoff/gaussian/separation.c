/* With T = diag(t) proportional to S^-1, entropy is greatest when t[j] * (T - P)^-1[j][j] is the same for all j. That
 * inverse is out of reach, but it is the covariance of a Gibbs sampler that needs only the sparse P. So a few chains
 * run, and each t[j] follows the variance that they show. A hub thus lowers s for its neighbours and for nobody else.
 */
#include "knockoff/gaussian/separation.h"

#include "knockoff/gaussian/noise.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { SETTLING_SWEEPS = 16, AVERAGING_SWEEPS = 24, LANCZOS_STEPS = 24 };

/* A pass over fewer columns is done before another thread has started. */
enum { COLUMNS_A_TASK = 4096 };

typedef struct {
    const pl_precision *precision;
    pl_lanes *state;
    pl_lanes *innovation; /* diag(1 / variance) B state */
    pl_lanes *noise, *spare;
    float *diagonal; /* of P */
    float *t;
    float least_t; /* keeps s at or below 1, where a knockoff is uncorrelated with its column */
    float stretch; /* t[j] over the smallest value that would keep T - P positive */
} chains;

/* Starts from a diagonal that dominates P, by Cauchy-Schwarz on each row of B. */
static void start_chains(const chains *job) {
    for (size_t j = 0; j < job->precision->p; j++) {
        const pl_regression *regression = &job->precision->regression[j];
        float length = 1;
        for (size_t k = 0; k < regression->count; k++)
            length += fabsf(regression->parent[k].slope);
        job->diagonal[j] += 1 / regression->variance;
        job->t[j] += job->stretch * length / regression->variance;
        for (size_t k = 0; k < regression->count; k++) {
            pl_link link = regression->parent[k];
            job->diagonal[link.other] += link.slope * link.slope / regression->variance;
            job->t[link.other] += job->stretch * length * fabsf(link.slope) / regression->variance;
        }
    }
}

/* By halves, which is far shorter than the chain of additions that a `simd reduction` ends with. */
PL_INLINE float sum_of_squares(const float *x) {
    float part[8];
#pragma omp simd
    for (size_t i = 0; i < 8; i++)
        part[i] = x[i] * x[i] + x[i + 8] * x[i + 8] + (x[i + 16] * x[i + 16] + x[i + 24] * x[i + 24]);
    return part[0] + part[1] + (part[2] + part[3]) + (part[4] + part[5] + (part[6] + part[7]));
}

PL_VECTORIZED static void sweep(const chains *job, float rate) {
    const pl_precision *precision = job->precision;
    for (size_t j = 0; j < precision->p; j++) {
        const pl_link *first = precision->child + precision->first_child[j];
        const pl_link *end = precision->child + precision->first_child[j + 1];
        pl_lanes gradient = {0}, change = {0};
        pl_lanes_add(gradient, -job->diagonal[j], job->state[j]);
        pl_add_product(precision, job->innovation, j, 1, gradient);
        float squares = sum_of_squares(gradient);

        /* What the other columns take from (T - P)[j][j] when they are integrated out. */
        float own = job->t[j] - job->diagonal[j], taken = own * squares / (own * PL_LANES + squares);
        float wanted = job->stretch * (job->diagonal[j] + taken);
        job->t[j] += rate * ((wanted > job->least_t ? wanted : job->least_t) - job->t[j]);

        float variance = 1 / (job->t[j] - job->diagonal[j]);
        pl_lanes_add(change, variance, gradient);
        pl_lanes_add(change, sqrtf(variance), job->noise[j]);
        pl_lanes_add(change, -1, job->state[j]);
        pl_lanes_add(job->state[j], 1, change);
        pl_lanes_add(job->innovation[j], 1 / precision->regression[j].variance, change);
        for (const pl_link *link = first; link < end; link++)
            pl_lanes_add(job->innovation[link->other], -link->slope / precision->regression[link->other].variance,
                         change);
    }
}

typedef struct {
    const pl_precision *precision;
    const float *weight;
    pl_lanes *in, *between, *out;
} product;

static pl_status first_half(const pl_range *range, const void *data) {
    const product *job = data;
    pl_innovations(job->precision, range->first, range->first + range->count, job->weight, job->in, job->between);
    return PL_OK;
}

PL_VECTORIZED static pl_status second_half(const pl_range *range, const void *data) {
    const product *job = data;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        pl_lanes sum = {0};
        pl_add_product(job->precision, job->between, j, job->weight[j], sum);
        memcpy(job->out[j], sum, sizeof sum);
    }
    return PL_OK;
}

/* out = W P W in. */
static pl_status multiply(pl_context *context, product job) {
    pl_status status = pl_for_ranges(context, job.precision->p, COLUMNS_A_TASK, first_half, &job);
    return status == PL_OK ? pl_for_ranges(context, job.precision->p, COLUMNS_A_TASK, second_half, &job) : status;
}

/* The largest eigenvalue of W P W by the Lanczos method, in the chains' memory. */
static pl_status largest_eigenvalue(pl_stage *stage, const chains *job, const float *weight, double *largest) {
    int size = (int)(job->precision->p * PL_LANES), steps = 0;
    pl_lanes *current = job->noise, *previous = job->state, *next = job->innovation;
    double diagonal[LANCZOS_STEPS], beside[LANCZOS_STEPS], length = sqrtf(cblas_sdot(size, *current, 1, *current, 1));
    for (; steps < LANCZOS_STEPS && length > 1e-4; steps++) {
        cblas_sscal(size, (float)(1 / length), *current, 1);
        pl_status status =
            multiply(pl_stage_until(stage, 1), (product){job->precision, weight, current, job->spare, next});
        if (status != PL_OK)
            return status;
        diagonal[steps] = cblas_sdot(size, *current, 1, *next, 1);
        cblas_saxpy(size, (float)-diagonal[steps], *current, 1, *next, 1);
        cblas_saxpy(size, steps > 0 ? (float)-length : 0, *previous, 1, *next, 1);
        length = beside[steps] = sqrtf(cblas_sdot(size, *next, 1, *next, 1));
        pl_lanes *spare = previous;
        previous = current;
        current = next;
        next = spare;
    }
    if (steps == 0 || LAPACKE_dsterf_work(steps, diagonal, beside) != 0 || !isfinite(diagonal[steps - 1]))
        return pl_fail(&stage->context, PL_NUMERICAL, "the covariance of the knockoffs could not be bounded");
    *largest = diagonal[steps - 1];
    return PL_OK;
}

typedef struct {
    const chains *job;
    uint64_t seed;
    int done;
} sweep_step;

/* A sweep cannot be shared out, but another thread can make the next one's noise. */
static pl_status sweep_or_prepare(pl_context *context, void *data, size_t index) {
    (void)context;
    const sweep_step *step = data;
    if (index == 0)
        sweep(step->job, step->done < SETTLING_SWEEPS ? 0.5f : 2 / (float)(step->done - SETTLING_SWEEPS + 5));
    else
        pl_noise(step->seed, (uint64_t)step->done + 1, step->job->precision->p * PL_LANES, *step->job->spare);
    return PL_OK;
}

static pl_status run_chains(pl_stage *stage, chains *job, uint64_t seed) {
    enum { SWEEPS = SETTLING_SWEEPS + AVERAGING_SWEEPS };
    start_chains(job);
    pl_noise(seed, 0, job->precision->p * PL_LANES, *job->noise);
    pl_status status = PL_OK;
    for (int done = 0; status == PL_OK && done < SWEEPS; done++) {
        bool last = done + 1 == SWEEPS;
        pl_context *context = pl_stage_until(stage, (done + 1.0) / SWEEPS);
        context->threads = job->precision->p > COLUMNS_A_TASK ? context->threads : 1;
        status = pl_parallel(context, last ? 1 : 2, sweep_or_prepare, &(sweep_step){job, seed, done});
        if (!last) {
            pl_lanes *used = job->noise;
            job->noise = job->spare;
            job->spare = used;
        }
    }
    return status;
}

double pl_separation_stretch(size_t copies) {
    return fmax(PL_FEASIBLE_SHARE * (1 + 1 / (double)copies), 1.05);
}

pl_status pl_entropy_separation(pl_context *context, const pl_precision *precision, size_t copies, uint64_t seed,
                                double *s) {
    size_t p = precision->p;
    double limit = PL_FEASIBLE_SHARE * (1 + 1 / (double)copies), largest = 1;
    pl_arena scratch = {0};
    chains job = {.precision = precision,
                  .state = PL_NEW(&scratch, pl_lanes, p),
                  .innovation = PL_NEW(&scratch, pl_lanes, p),
                  .noise = PL_NEW(&scratch, pl_lanes, p),
                  .spare = PL_NEW(&scratch, pl_lanes, p),
                  .diagonal = PL_NEW(&scratch, float, p),
                  .t = PL_NEW(&scratch, float, p),
                  .least_t = (float)limit,
                  .stretch = (float)pl_separation_stretch(copies)};
    float *weight = PL_NEW(&scratch, float, p);
    pl_stage stage = {.job = context};
    pl_status status = scratch.failed ? pl_out_of_memory(&stage.context) : run_chains(&stage, &job, seed);
    for (size_t j = 0; status == PL_OK && j < p; j++)
        weight[j] = 1 / sqrtf(job.t[j]);
    /* The chains only estimate, so validity rests on this check. */
    if (status == PL_OK)
        status = largest_eigenvalue(&stage, &job, weight, &largest);
    for (size_t j = 0; status == PL_OK && j < p; j++)
        s[j] = limit / job.t[j] / fmax(largest, 1);
    pl_arena_free(&scratch);
    return pl_stage_end(&stage, status);
}
