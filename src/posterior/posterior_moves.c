/* A move expands the log-likelihood to second order around the current state, draws the term's copy and coefficient
 * from the posterior that this would give, and corrects the approximation by Metropolis-Hastings. A null gene nearly
 * always proposes to stay out, which costs one pass over its columns in integers and no likelihood. */
#include "posterior/posterior_moves.h"

#include "base/floats.h"

#include <string.h>

/* Copies are weighed this many at a time, in one vector. */
enum { COPY_BLOCK = 8, COPY_ROOM = (PL_MOST_COPIES + COPY_BLOCK - 1) / COPY_BLOCK * COPY_BLOCK };
enum { DOTS_AT_ONCE = 4 };

/* The quadratic approximation, as a function of the term's coefficient b on copy c: slope[c] b - curvature[c] b^2/2. */
typedef struct {
    float slope[COPY_ROOM], curvature[COPY_ROOM];
    float mean[COPY_ROOM], against[COPY_ROOM]; /* of b, and the odds that its side is against the slope */
    float weight[COPY_ROOM], weight_in, total; /* a copy's chance is its weight over the total */
    float log_scale;                           /* the normalizing constant is total * exp(log_scale) */
} proposal;

PL_INLINE float clamp(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

typedef float four __attribute__((vector_size(16)));

/* By halves, which is far shorter than the chain of additions that a `simd reduction` ends with. */
PL_INLINE float sum_eight(const float lane[8]) {
    four half[2];
    memcpy(half, lane, sizeof half);
    half[0] += half[1];
    return (half[0][0] + half[0][2]) + (half[0][1] + half[0][3]);
}

PL_INLINE float sum_lanes(const float lane[ROW_BLOCK]) {
    float quarter[8];
#pragma omp simd
    for (int k = 0; k < 8; k++)
        quarter[k] = (lane[k] + lane[k + 16]) + (lane[k + 8] + lane[k + 24]);
    return sum_eight(quarter);
}

/* Fills a state from its predictors, and returns its gain in log-likelihood over the other. */
static double evaluate(walker *walk, row_state *state, const row_state *other) {
    for (int k = 0; k < PL_PARTS; k++)
        state->rounded[k].stale = true;
    return pl_single_evaluate(walk->likelihood, &state->exact, other->exact.value);
}

/* Tries `added` in place of `removed`. */
PL_VECTORIZED static double try_exchange(walker *walk, int part, const pl_packed_column *removed, double removed_by,
                                         const pl_packed_column *added, double added_by) {
    const float *from = walk->current.exact.predictor[part];
    float *to = walk->trial.exact.predictor[part];
    float minus = (float)removed_by * removed->scale, plus = (float)added_by * added->scale;
    const int8_t *old = removed->value, *new = added->value;
#pragma omp simd
    for (size_t i = 0; i < walk->rows; i++)
        to[i] = from[i] + (plus * (float)new[i] - minus *(float)old[i]);
    memcpy(walk->trial.exact.predictor[1 - part], walk->current.exact.predictor[1 - part], walk->rows * sizeof(float));
    return evaluate(walk, &walk->trial, &walk->current);
}

static void accept_trial(walker *walk) {
    row_state former = walk->current;
    walk->current = walk->trial;
    walk->trial = former;
}

void pl_walker_shift(walker *walk, int part, const pl_packed_column *column, double coefficient) {
    try_exchange(walk, part, column, 0, column, coefficient);
    accept_trial(walk);
}

/* The step keeps each slope within 16 bits, and its product with any column within 32. */
PL_INLINE void round_slopes(size_t rows, const float *slope, const float *curvature, rounded_rows *rounded) {
    float sizes[ROW_BLOCK] = {0}, squares[ROW_BLOCK] = {0}, curvatures[ROW_BLOCK] = {0};
    for (size_t i = 0; i < rows; i += ROW_BLOCK) {
#pragma omp simd
        for (size_t k = 0; k < ROW_BLOCK; k++) {
            sizes[k] += fabsf(slope[i + k]);
            squares[k] += slope[i + k] * slope[i + k];
            curvatures[k] += curvature[i + k];
        }
    }
    float step = sqrtf(sum_lanes(squares)) * 0x1p-14f + sum_lanes(sizes) * 0x1p-22f + 1e-20f, steps = 1 / step;
    int16_t *out = rounded->slope;
#pragma omp simd
    for (size_t i = 0; i < rows; i++)
        out[i] = (int16_t)(int32_t)(slope[i] * steps + copysignf(0.5f, slope[i]));
    *rounded = (rounded_rows){out, step, sum_lanes(curvatures), false};
}

/* The products of the slopes with each column, in whole sets of DOTS_AT_ONCE. Meanwhile as many others are prefetched.
 */
PL_AUTOVECTORIZED static void multiply_rounded(size_t rows, const int16_t *by, size_t count, const int8_t *const *x,
                                               const int8_t *const *upcoming, size_t fetched, int32_t *product) {
    for (size_t c = 0; c < count; c += DOTS_AT_ONCE, x += DOTS_AT_ONCE) {
        for (size_t k = 0; fetched > 0 && k < DOTS_AT_ONCE; k++)
            pl_prefetch(upcoming[c + k], fetched);
        int32_t first = 0, second = 0, third = 0, fourth = 0;
        for (size_t i = 0; i < rows / ROW_BLOCK * ROW_BLOCK; i++) {
            first += (int16_t)x[0][i] * by[i];
            second += (int16_t)x[1][i] * by[i];
            third += (int16_t)x[2][i] * by[i];
            fourth += (int16_t)x[3][i] * by[i];
        }
        product[c] = first, product[c + 1] = second, product[c + 2] = third, product[c + 3] = fourth;
    }
}

PL_INLINE const rounded_rows *rounded_slopes(size_t rows, row_state *state, int part) {
    if (state->rounded[part].stale)
        round_slopes(rows, state->exact.slope[part], state->exact.curvature[part], &state->rounded[part]);
    return &state->rounded[part];
}

/* Returns the curvature that goes with these slopes. */
PL_INLINE float expand_roughly(size_t rows, row_state *state, const model_term *term, float *slope) {
    const rounded_rows *rounded = rounded_slopes(rows, state, term->part);
    const int8_t *x[COPY_ROOM] = {0};
    int32_t product[COPY_ROOM];
    for (size_t c = 0; c < pl_round_up(term->copies, DOTS_AT_ONCE); c++)
        x[c] = term->column[c < term->copies ? c : 0].value;
    multiply_rounded(rows, rounded->slope, term->copies, x, x, 0, product);
    for (size_t c = 0; c < term->copies; c++)
        slope[c] = (float)product[c] * rounded->step * term->column[c].scale;
    return rounded->curvature;
}

/* The slope and curvature along each copy, with the term's present contribution taken out to first order. A gene that
 * is out gets rough ones for its hopeless copies; like any proposal's, their errors are corrected. */
PL_INLINE void expand(const walker *walk, row_state *state, const model_term *term, term_value value, float damping,
                      proposal *out) {
    const float *slope = state->exact.slope[term->part], *curvature = state->exact.curvature[term->part];
    size_t rows = walk->rows;
    float rough = 0;
    if (value.copy == TERM_OUT) {
        rough = expand_roughly(rows, state, term, out->slope);
    } else {
        const pl_packed_column *own = &term->column[value.copy];
        float step = damping * value.coefficient * own->scale, *working = walk->working;
#pragma omp simd
        for (size_t i = 0; i < rows; i++)
            working[i] = slope[i] + step * curvature[i] * (float)own->value[i];
        slope = working;
    }
    for (size_t c = 0; c < term->copies; c++) {
        float scale = term->column[c].scale;
        out->weight[c] = term->odds == 0 ? 1 : scale > 0 ? term->odds : 0;
        if (out->slope[c] * out->slope[c] < term->hopeless * rough) {
            out->curvature[c] = damping * rough;
            continue;
        }
        const int8_t *x = term->column[c].value;
        float first[ROW_BLOCK] = {0}, second[ROW_BLOCK] = {0};
        for (size_t i = 0; i < rows; i += ROW_BLOCK) {
#pragma omp simd
            for (size_t k = 0; k < ROW_BLOCK; k++) {
                float z = (float)x[i + k];
                first[k] += z * slope[i + k];
                second[k] += z * z * curvature[i + k];
            }
        }
        out->slope[c] = scale * sum_lanes(first);
        out->curvature[c] = damping * scale * scale * sum_lanes(second);
    }
}

/* One copy, with its coefficient integrated out. Its Bayes factor is share * exp(height). */
typedef struct {
    float mean, against, share, height;
} copy_evidence;

PL_INLINE copy_evidence integrate(float centre, float precision, float slope, float curvature) {
    float lean = centre * precision, variance = 1 / (curvature + precision), steep = fabsf(slope);
    float against = pl_expf(clamp(-2 * steep * lean * variance, -60, 0));
    return (copy_evidence){copysignf(steep + lean * (1 - against) / (1 + against), slope) * variance, against,
                           sqrtf(precision * variance) * (1 + against) / 2,
                           ((steep + lean) * (steep + lean) * variance - lean * centre) / 2};
}

PL_VECTORIZED void pl_walker_weigh(walker *walk, const model_term *prior, size_t fetched, column_batch *batch) {
    const rounded_rows *rounded = rounded_slopes(walk->rows, &walk->current, prior->part);
    int32_t product[BATCH_LANES] = {0};
    multiply_rounded(walk->rows, rounded->slope, batch->lanes, batch->value, batch->upcoming, fetched, product);
    float step = rounded->step, curvature = rounded->curvature, bound = prior->hopeless * curvature;
    float centre = prior->centre, precision = prior->precision;
#pragma omp simd
    for (size_t c = 0; c < BATCH_LANES; c++) {
        float slope = (float)product[c] * step * batch->scale[c];
        const copy_evidence copy = integrate(centre, precision, slope, curvature);
        float weight = batch->weight[c] * (copy.share * pl_expf(clamp(copy.height, -50, 50)));
        batch->weight[c] = slope * slope < bound ? weight : INFINITY;
        batch->mean[c] = copy.mean;
    }
}

/* Turns each copy's prior weight into its weight given the data. */
PL_INLINE void weigh_copies(const model_term *term, size_t lanes, proposal *out) {
    static const float HIGHEST_UNSCALED = 50;
    float height[COPY_ROOM], share[COPY_ROOM], precision = term->precision, centre = term->centre;
    int tall = 0;
#pragma omp simd simdlen(COPY_BLOCK) reduction(| : tall)
    for (size_t c = 0; c < lanes; c++) {
        const copy_evidence copy = integrate(centre, precision, out->slope[c], out->curvature[c]);
        out->against[c] = copy.against;
        out->mean[c] = copy.mean;
        height[c] = copy.height;
        share[c] = copy.share;
        tall |= height[c] > HIGHEST_UNSCALED;
    }
    float scale = 0;
    for (size_t c = 0; tall && c < lanes; c++)
        scale = height[c] > scale ? height[c] : scale;
#pragma omp simd simdlen(COPY_BLOCK)
    for (size_t c = 0; c < lanes; c++)
        out->weight[c] *= share[c] * pl_expf(clamp(height[c] - scale, -50, 50));
    out->weight_in = 0;
    for (size_t c = 0; c < lanes; c += COPY_BLOCK)
        out->weight_in += sum_eight(out->weight + c);
    out->total = out->weight_in + (term->odds == 0 ? 0 : tall ? expf(-scale) : 1);
    out->log_scale = scale;
}

PL_VECTORIZED static void propose(const walker *walk, row_state *state, const model_term *term, term_value value,
                                  float damping, proposal *out) {
#pragma omp simd
    for (size_t c = 0; c < COPY_ROOM; c++)
        out->slope[c] = out->curvature[c] = out->weight[c] = 0;
    expand(walk, state, term, value, damping, out);
    if (term->copies <= COPY_BLOCK)
        weigh_copies(term, COPY_BLOCK, out);
    else
        weigh_copies(term, COPY_ROOM, out);
}

static term_value draw(walker *walk, const model_term *term, const proposal *from, double choice) {
    double left = choice * from->total;
    if (term->odds > 0 && left >= from->weight_in)
        return (term_value){.copy = TERM_OUT};
    size_t c = 0;
    while (c + 1 < term->copies && left >= from->weight[c])
        left -= from->weight[c++];
    bool against = term->centre > 0 && pl_uniform(&walk->rng) * (1 + from->against[c]) > 1;
    float side = (from->slope[c] < 0) != against ? -1 : 1, precision = from->curvature[c] + term->precision;
    float mean = (from->slope[c] + side * term->centre * term->precision) / precision;
    return (term_value){(int)c, mean + (float)pl_normal(&walk->rng) / sqrtf(precision), side};
}

/* The logarithm of the proposal's density over the prior's, which cancels from the acceptance ratio. */
static double log_tilt(const proposal *from, term_value value) {
    double b = value.coefficient;
    double height = value.copy == TERM_OUT ? 0 : b * (from->slope[value.copy] - b * from->curvature[value.copy] / 2);
    return height - from->log_scale - pl_logf(from->total);
}

/* Leaves the state at `next` in walk->trial. */
static double acceptance(walker *walk, const model_term *term, term_value now, term_value next, float damping,
                         const proposal *forward) {
    static const double PLAIN_GAIN = 12; /* in log-likelihood: more than the prior odds of any gene take away */
    const pl_packed_column *removed = &term->column[now.copy == TERM_OUT ? 0 : now.copy];
    const pl_packed_column *added = &term->column[next.copy == TERM_OUT ? 0 : next.copy];
    double gain = try_exchange(walk, term->part, removed, now.coefficient, added, next.coefficient);
    if (!isfinite(gain))
        return 0;
    if (walk->warming && gain > (now.copy == TERM_OUT ? PLAIN_GAIN : 0))
        return 1;
    proposal backward;
    propose(walk, &walk->trial, term, next, damping, &backward);
    double log_ratio = gain + log_tilt(&backward, now) - log_tilt(forward, next);
    return log_ratio >= 0 ? 1 : log_ratio > -40 ? exp(log_ratio) : 0;
}

static void tally(term_value value, double weight, float *probability, float *effect) {
    if (value.copy != TERM_OUT) {
        probability[value.copy] += (float)weight;
        effect[value.copy] += (float)weight * value.coefficient;
    }
}

/* Far from the mode a full Newton step can overshoot every time, so the warm-up mixes in short ones. */
static float draw_damping(walker *walk) {
    return walk->warming && pl_uniform(&walk->rng) < 0.25 ? 4 : 1;
}

/* The log posterior at a value of theta[k], and the normal proposal from there. */
typedef struct {
    double value, mean, precision;
} baseline_proposal;

static baseline_proposal propose_baseline(walker *walk, size_t k, double prior, double damping) {
    pl_along at = pl_single_along(walk->likelihood, &walk->current.exact, walk->theta, k);
    double theta = walk->theta[k], precision = damping * fmax(at.curvature, 0) + prior;
    return (baseline_proposal){at.value - prior * theta * theta / 2, theta + (at.slope - prior * theta) / precision,
                               precision};
}

static double log_density(baseline_proposal from, double theta) {
    return (log(from.precision) - from.precision * (theta - from.mean) * (theta - from.mean)) / 2;
}

void pl_walker_move_baseline(walker *walk, size_t k, double prior_sd) {
    double prior = 1 / (prior_sd * prior_sd), damping = draw_damping(walk), now = walk->theta[k];
    baseline_proposal forward = propose_baseline(walk, k, prior, damping);
    double next = walk->theta[k] = forward.mean + pl_normal(&walk->rng) / sqrt(forward.precision);
    baseline_proposal backward = propose_baseline(walk, k, prior, damping);
    double gain = backward.value - forward.value;
    double log_ratio = gain + log_density(backward, now) - log_density(forward, next);
    if ((walk->warming && gain > 0) || log(pl_uniform(&walk->rng)) < log_ratio) {
        pl_single_set(walk->likelihood, walk->theta);
        evaluate(walk, &walk->current, &walk->trial);
    } else {
        walk->theta[k] = now;
    }
}

move_start pl_walker_start(walker *walk) {
    float damping = draw_damping(walk);
    return (move_start){damping, pl_uniform(&walk->rng)};
}

float pl_walker_move(walker *walk, const model_term *term, move_start start, term_value *value, float *probability,
                     float *effect) {
    float damping = start.damping;
    proposal forward;
    term_value now = *value;
    propose(walk, &walk->current, term, now, damping, &forward);
    term_value next = draw(walk, term, &forward, start.choice);
    double accepted = 1;
    if (now.copy != TERM_OUT || next.copy != TERM_OUT) {
        accepted = acceptance(walk, term, now, next, damping, &forward);
        if (pl_uniform(&walk->rng) < accepted) {
            accept_trial(walk);
            *value = next;
        }
    }
    float share = 1 / forward.total;
    if (probability) {
        /* The proposal's expectation in place of its draw (Rao-Blackwell), then what rejection changes. */
        for (size_t c = 0; c < term->copies; c++) {
            probability[c] += share * forward.weight[c];
            effect[c] += share * forward.weight[c] * forward.mean[c];
        }
        tally(now, 1 - accepted, probability, effect);
        tally(next, accepted - 1, probability, effect);
    }
    return share * forward.weight_in;
}
