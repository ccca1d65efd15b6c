/* The sampler against the posterior of a tiny problem, found by listing every model and integrating over a grid. */
#include "failing_memory.h"
#include "plateau/posterior.h"
#include "plateau/random.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <string.h>

enum { N = 40, COPIES = 3, MOST_COLUMNS = 2 * COPIES };

static double time_of[N], event_of[N], x[MOST_COLUMNS][N], log_time[N];
static const double *columns[MOST_COLUMNS];
static size_t order[N];

static void standardize(double *values) {
    pl_moments moments = pl_column_moments(N, values);
    for (size_t i = 0; i < N; i++)
        values[i] = (values[i] - moments.mean) / moments.sd;
}

/* Correlated, skewed columns, of which the first acts on both parts. */
static void make_data(void) {
    pl_rng rng;
    pl_rng_open(&rng, 5, 0);
    for (size_t j = 0; j < MOST_COLUMNS; j++) {
        for (size_t i = 0; i < N; i++)
            x[j][i] = exp(0.4 * pl_normal(&rng)) + (j > 0 ? 0.4 * x[0][i] : 0);
        standardize(x[j]);
        columns[j] = x[j];
    }
    double centre = 0, events = 0;
    for (size_t i = 0; i < N; i++) {
        double failure = pow(-log(pl_uniform(&rng)) * exp(-0.5 * x[0][i]), 1 / 1.5), limit = 4 * pl_uniform(&rng);
        event_of[i] = pl_uniform(&rng) < 1 / (1 + exp(-0.7 - x[0][i])) && failure < limit;
        time_of[i] = event_of[i] ? failure : limit;
        centre += event_of[i] * log(time_of[i]);
        events += event_of[i];
        order[i] = N - 1 - i;
    }
    for (size_t i = 0; i < N; i++)
        log_time[i] = log(time_of[i]) - centre / events;
}

/* The likelihood of predictors without intercepts, integrated over the priors of the intercepts and the shape. */
static double marginal(const double *incidence, const double *latency, bool exponential) {
    enum { SHAPES = 11, RATES = 14, INTERCEPTS = 18 };
    double total = 0, odds[N], survival[N];
    for (size_t i = 0; i < N; i++)
        odds[i] = exp(incidence[i]);
    for (int s = 0; s < (exponential ? 1 : SHAPES); s++) {
        for (int r = 0; r < RATES; r++) {
            double shape = exponential ? 1 : 0.6 + 0.25 * s, rate = -3 + 0.25 * r;
            double height = -shape * shape / 800 - rate * rate / 200;
            for (size_t i = 0; i < N; i++) {
                double u = shape * log_time[i] + rate + latency[i], hazard = exp(u);
                survival[i] = exp(-hazard);
                height += event_of[i] ? log(shape) + u - hazard : 0;
            }
            for (int b = 0; b < INTERCEPTS; b++) {
                double intercept = -1.5 + 0.5 * b, base = exp(intercept), product = 1;
                for (size_t i = 0; i < N; i++)
                    product *= (event_of[i] ? base * odds[i] : 1 + base * odds[i] * survival[i]) / (1 + base * odds[i]);
                total += product * exp(height - intercept * intercept / 18);
            }
        }
    }
    return total;
}

enum { STEPS = 21 };
static const double STEP = 0.18;

/* The prior of a model with this many of the genes in and this sum of squared effects, with the inclusion rate and
 * tau2 integrated out, times the volume of a grid cell. Constants are dropped. */
static double prior(int included, int genes, double squares) {
    double half = included / 2.0;
    double rate = gsl_sf_beta(2 + included, 1 + genes - included) / pow(COPIES, included);
    return rate * tgamma(2 + half) / pow(0.2 + squares / 2, 2 + half) / pow(2 * M_PI, half) * pow(STEP, included);
}

/* State 0 of a gene is out; the others run through its copies and the grid of effects. */
static double add_gene(int state, size_t first, double *predictor, size_t *column) {
    *column = first + (size_t)(state - 1) / STEPS;
    double effect = state == 0 ? 0 : STEP * ((state - 1) % STEPS - 7);
    for (size_t i = 0; state > 0 && i < N; i++)
        predictor[i] += effect * x[*column][i];
    return effect;
}

/* Two genes, whose columns are listed one after the other, in the given parts. */
static void enumerate(const int part[2], bool exponential, double *probability, double *mean) {
    double total = 0;
    for (int pair = 0; pair < (1 + COPIES * STEPS) * (1 + COPIES * STEPS); pair++) {
        int state[2] = {pair % (1 + COPIES * STEPS), pair / (1 + COPIES * STEPS)}, included[PL_PARTS] = {0};
        double predictor[PL_PARTS][N] = {{0}}, effect[2], squares[PL_PARTS] = {0}, weight = 1;
        size_t column[2];
        for (size_t g = 0; g < 2; g++) {
            effect[g] = add_gene(state[g], g * COPIES, predictor[part[g]], &column[g]);
            included[part[g]] += state[g] > 0;
            squares[part[g]] += effect[g] * effect[g];
        }
        for (int k = 0; k < PL_PARTS; k++)
            weight *= prior(included[k], (part[0] == k) + (part[1] == k), squares[k]);
        weight *= marginal(predictor[PL_INCIDENCE], predictor[PL_LATENCY], exponential);
        total += weight;
        for (size_t g = 0; g < 2; g++)
            if (state[g] > 0) {
                probability[column[g]] += weight;
                mean[column[g]] += weight * effect[g];
            }
    }
    for (size_t j = 0; j < MOST_COLUMNS; j++) {
        probability[j] /= total;
        mean[j] /= total;
    }
}

static pl_status sample(pl_context *context, size_t in_incidence, bool exponential, size_t rounds, double *probability,
                        double *effect) {
    pl_problem problem = {.n = N, .time = time_of, .event = event_of};
    problem.part[PL_INCIDENCE].candidates = (pl_columns){in_incidence, columns};
    problem.part[PL_LATENCY].candidates = (pl_columns){MOST_COLUMNS - in_incidence, columns + in_incidence};
    pl_posterior_settings settings = {COPIES, exponential, rounds, order, 1};
    pl_posterior result[PL_PARTS] = {{probability, effect}, {probability + in_incidence, effect + in_incidence}};
    return pl_sample_posterior(context, &problem, &settings, result);
}

static void compare(const int part[2], bool exponential) {
    double exact[MOST_COLUMNS] = {0}, exact_effect[MOST_COLUMNS] = {0}, found[MOST_COLUMNS], effect[MOST_COLUMNS];
    pl_context context;
    pl_context_open(&context, 1);
    size_t in_incidence = (size_t)COPIES * ((part[0] == PL_INCIDENCE) + (part[1] == PL_INCIDENCE));
    CHECK(sample(&context, in_incidence, exponential, SANITIZED ? 300 : 16000, found, effect) == PL_OK);
    pl_context_close(&context);
    if (SANITIZED) /* short chains show the sanitizers as much, and the plain build judges the answer */
        return;
    enumerate(part, exponential, exact, exact_effect);
    for (size_t j = 0; j < MOST_COLUMNS; j++) {
        CHECK_NEAR(exact[j], found[j], 0.006);
        CHECK_NEAR(exact_effect[j], effect[j], 0.006);
    }
}

static void matches_enumeration_with_a_gene_in_each_part(void) {
    compare((int[]){PL_INCIDENCE, PL_LATENCY}, false);
}

static void matches_enumeration_with_competing_genes(void) {
    compare((int[]){PL_LATENCY, PL_LATENCY}, true);
    compare((int[]){PL_INCIDENCE, PL_INCIDENCE}, true);
}

static pl_status sample_briefly(pl_context *context, pl_arena *arena, void *data) {
    (void)arena;
    double *found = data;
    return sample(context, COPIES, false, 5, found, found + MOST_COLUMNS);
}

static void does_not_depend_on_threads(void) {
    double found[2][2 * MOST_COLUMNS];
    for (int k = 0; k < 2; k++) {
        pl_context context;
        pl_context_open(&context, k + 1);
        CHECK(sample_briefly(&context, NULL, found[k]) == PL_OK);
        pl_context_close(&context);
    }
    for (size_t j = 0; j < 2 * (size_t)MOST_COLUMNS; j++)
        CHECK(found[0][j] == found[1][j]);
}

static void survives_failing_allocations(void) {
    double found[2 * MOST_COLUMNS];
    check_each_allocation_failing(sample_briefly, found);
}

int main(void) {
    make_data();
    RUN(matches_enumeration_with_a_gene_in_each_part);
    RUN(matches_enumeration_with_competing_genes);
    RUN(does_not_depend_on_threads);
    RUN(survives_failing_allocations);
    return 0;
}
