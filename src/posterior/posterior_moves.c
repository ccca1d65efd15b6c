/* A move expands the log-likelihood to second order around the current state, draws the term's copy and coefficient
 * from the posterior that this would give, and corrects the approximation by Metropolis-Hastings. A null gene nearly
 * always proposes to stay out, which costs one pass over its columns and no likelihood. */
#include "posterior/posterior_moves.h"

#include "base/simd.h"

#include <string.h>

/* The quadratic approximation, as a function of the term's coefficient b on copy c: slope[c] b - curvature[c] b^2/2. */
typedef struct {
    double slope[PL_MOST_COPIES], curvature[PL_MOST_COPIES];
    double mean[PL_MOST_COPIES], chance[PL_MOST_COPIES];
    double total, log_scale; /* the normalizing constant is total * exp(log_scale) */
    double chance_in;
} proposal;

PL_INLINE float clamp(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

PL_INLINE float sum_lanes(const float lane[ROW_BLOCK]) {
    float half[16], quarter[4];
#pragma omp simd
    for (int k = 0; k < 16; k++)
        half[k] = lane[k] + lane[k + 16];
#pragma omp simd
    for (int k = 0; k < 4; k++)
        quarter[k] = (half[k] + half[k + 4]) + (half[k + 8] + half[k + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

/* Fills the trial state from its predictors, and returns its gain in log-likelihood. The clamps keep single precision
 * finite; they bind only where a probability is within 1e-8 of 0 or 1. */
PL_INLINE double evaluate_trial(const walker *walk) {
    const row_state to = walk->trial;
    const float *event = walk->event, *censored = walk->censored, *before = walk->current.loglik;
    float gain = 0;
#pragma omp simd reduction(+ : gain)
    for (size_t i = 0; i < walk->rows; i++) {
        float d = event[i], c = censored[i], u = to.predictor[PL_LATENCY][i];
        float odds = expf(clamp(to.predictor[PL_INCIDENCE][i], -20, 20)), hazard = expf(clamp(u, -30, 30));
        float capped = hazard > 40 ? 40 : hazard;
        float odds_after = odds * expf(-capped), cured = 1 / (1 + odds), cured_after = 1 / (1 + odds_after);
        float susceptible = c * odds_after * cured_after, doubt = susceptible * cured_after;
        float exposure = d * hazard + susceptible * capped;
        float loglik = (d + c) * logf((d > 0 ? odds : 1 + odds_after) * cured) + d * (u - hazard);
        float incidence = (d + c) * odds * cured * cured - doubt, latency = exposure - doubt * capped * capped;
        to.slope[PL_INCIDENCE][i] = d + susceptible - (d + c) * odds * cured;
        to.slope[PL_LATENCY][i] = d - exposure;
        to.curvature[PL_INCIDENCE][i] = incidence > 0 ? incidence : 0;
        to.curvature[PL_LATENCY][i] = latency > 0 ? latency : 0;
        to.loglik[i] = loglik;
        gain += loglik - before[i];
    }
    return gain;
}

/* Tries `added` in place of `removed`. */
PL_VECTORIZED static double try_exchange(walker *walk, int part, const packed_column *removed, double removed_by,
                                         const packed_column *added, double added_by) {
    const float *from = walk->current.predictor[part];
    float *to = walk->trial.predictor[part];
    float minus = (float)removed_by * removed->scale, plus = (float)added_by * added->scale;
    const int16_t *old = removed->value, *new = added->value;
#pragma omp simd
    for (size_t i = 0; i < walk->rows; i++)
        to[i] = from[i] + (plus * (float)new[i] - minus *(float)old[i]);
    memcpy(walk->trial.predictor[1 - part], walk->current.predictor[1 - part], walk->rows * sizeof(float));
    return evaluate_trial(walk);
}

static void accept_trial(walker *walk) {
    row_state former = walk->current;
    walk->current = walk->trial;
    walk->trial = former;
}

void pl_walker_shift(walker *walk, int part, const packed_column *column, double coefficient) {
    try_exchange(walk, part, column, 0, column, coefficient);
    accept_trial(walk);
}

/* The slope and curvature along each copy, with the term's present contribution taken out to first order. */
PL_VECTORIZED static void expand(const walker *walk, const row_state *state, const model_term *term, term_value value,
                                 double damping, proposal *out) {
    const float *slope = state->slope[term->part], *curvature = state->curvature[term->part];
    size_t rows = walk->rows;
    if (value.copy != TERM_OUT) {
        const packed_column *own = &term->column[value.copy];
        float step = (float)damping * value.coefficient * own->scale, *working = walk->working;
#pragma omp simd
        for (size_t i = 0; i < rows; i++)
            working[i] = slope[i] + step * curvature[i] * (float)own->value[i];
        slope = working;
    }
    for (size_t c = 0; c < term->copies; c++) {
        const int16_t *x = term->column[c].value;
        float first[ROW_BLOCK] = {0}, second[ROW_BLOCK] = {0};
        for (size_t i = 0; i < rows; i += ROW_BLOCK) {
#pragma omp simd
            for (size_t k = 0; k < ROW_BLOCK; k++) {
                float z = (float)x[i + k];
                first[k] += z * slope[i + k];
                second[k] += z * z * curvature[i + k];
            }
        }
        double scale = term->column[c].scale;
        out->slope[c] = scale * sum_lanes(first);
        out->curvature[c] = damping * scale * scale * sum_lanes(second);
    }
}

static void propose(const walker *walk, const row_state *state, const model_term *term, term_value value,
                    double damping, proposal *out) {
    expand(walk, state, term, value, damping, out);
    if (term->events > 0) {
        out->slope[0] += 2 * term->events / value.coefficient;
        out->curvature[0] += term->events / ((double)value.coefficient * value.coefficient);
    }
    double variance[PL_MOST_COPIES], height[PL_MOST_COPIES], highest = 0;
    for (size_t c = 0; c < term->copies; c++) {
        variance[c] = 1 / (out->curvature[c] + term->precision);
        out->mean[c] = out->slope[c] * variance[c];
        height[c] = out->slope[c] * out->mean[c] / 2;
        highest = height[c] > highest ? height[c] : highest;
    }
    bool optional = term->odds > 0;
    double in = 0, odds = optional ? term->odds : 1;
    out->log_scale = highest > 50 ? highest : 0;
    for (size_t c = 0; c < term->copies; c++) {
        bool usable = !optional || term->column[c].scale > 0;
        double factor =
            sqrtf((float)(term->precision * variance[c])) * expf(clamp((float)(height[c] - out->log_scale), -60, 60));
        out->chance[c] = usable ? odds * factor : 0;
        in += out->chance[c];
    }
    out->total = in + (!optional ? 0 : out->log_scale > 0 ? exp(-out->log_scale) : 1);
    double share = 1 / out->total;
    for (size_t c = 0; c < term->copies; c++)
        out->chance[c] *= share;
    out->chance_in = in * share;
}

static term_value draw(walker *walk, const model_term *term, const proposal *from) {
    double left = pl_uniform(&walk->rng);
    if (term->odds > 0 && left >= from->chance_in)
        return (term_value){TERM_OUT, 0};
    size_t c = 0;
    while (c + 1 < term->copies && left >= from->chance[c])
        left -= from->chance[c++];
    double noise = pl_normal(&walk->rng) / sqrt(from->curvature[c] + term->precision);
    return (term_value){(int)c, (float)(from->mean[c] + noise)};
}

/* The logarithm of the proposal's density over the prior's, which cancels from the acceptance ratio. */
static double log_tilt(const proposal *from, term_value value) {
    double b = value.coefficient;
    double height = value.copy == TERM_OUT ? 0 : b * (from->slope[value.copy] - b * from->curvature[value.copy] / 2);
    return height - from->log_scale - log(from->total);
}

/* Leaves the state at `next` in walk->trial. */
static double acceptance(walker *walk, const model_term *term, term_value now, term_value next, double damping,
                         const proposal *forward) {
    static const double PLAIN_GAIN = 12; /* in log-likelihood: more than the prior odds of any gene take away */
    if (term->events > 0 && next.coefficient <= 0)
        return 0;
    const packed_column *removed = &term->column[now.copy == TERM_OUT ? 0 : now.copy];
    const packed_column *added = &term->column[next.copy == TERM_OUT ? 0 : next.copy];
    double gain = try_exchange(walk, term->part, removed, now.coefficient, added, next.coefficient);
    if (term->events > 0)
        gain += term->events * log((double)next.coefficient / now.coefficient);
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

double pl_walker_move(walker *walk, const model_term *term, term_value *value, float *probability, float *effect) {
    if (term->copies == 0)
        __builtin_unreachable();
    /* Far from the mode a full Newton step can overshoot every time, so the warm-up mixes in short ones. */
    double damping = walk->warming && pl_uniform(&walk->rng) < 0.25 ? 4 : 1;
    proposal forward;
    term_value now = *value;
    propose(walk, &walk->current, term, now, damping, &forward);
    term_value next = draw(walk, term, &forward);
    double accepted = 1;
    if (now.copy != TERM_OUT || next.copy != TERM_OUT) {
        accepted = acceptance(walk, term, now, next, damping, &forward);
        if (pl_uniform(&walk->rng) < accepted) {
            accept_trial(walk);
            *value = next;
        }
    }
    if (probability) {
        /* The proposal's expectation in place of its draw (Rao-Blackwell), then what rejection changes. */
        for (size_t c = 0; c < term->copies; c++) {
            probability[c] += (float)forward.chance[c];
            effect[c] += (float)(forward.chance[c] * forward.mean[c]);
        }
        tally(now, 1 - accepted, probability, effect);
        tally(next, accepted - 1, probability, effect);
    }
    return forward.chance_in;
}
