/* The sampler against the posterior of a tiny problem, found by listing every model and integrating over a grid. */
#include "failing_memory.h"
#include "plateau/posterior.h"
#include "plateau/random.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <string.h>

enum { N = 40, COPIES = 3, MOST_COLUMNS = 2 * COPIES };

static double time_of[N], event_of[N], x[MOST_COLUMNS][N], rounded[MOST_COLUMNS][N], log_time[N];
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

/* The sampler sees the columns as they are packed, so the enumeration must too. */
static void round_as_packed(void) {
    pl_context context;
    pl_context_open(&context, 1);
    pl_arena arena = {0};
    pl_packed_column packed[MOST_COLUMNS];
    CHECK(pl_pack_columns(&context, &arena, N, order, (pl_columns){MOST_COLUMNS, columns}, packed) == PL_OK);
    for (size_t j = 0; j < MOST_COLUMNS; j++)
        for (size_t i = 0; i < N; i++) {
            rounded[j][order[i]] = packed[j].scale * (float)packed[j].value[i];
            CHECK_NEAR(x[j][order[i]], rounded[j][order[i]], 0.02);
        }
    pl_arena_free(&arena);
    pl_context_close(&context);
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

/* The density of these effects, of which some may be out, with their centre and variance integrated out on a grid. */
static double density(const double effect[2], const bool in[2]) {
    double total = 0, mass = 0;
    for (int c = 0; c < 40; c++)
        for (int v = 0; v < 40; v++) {
            double centre = (c + 0.5) * 0.04, variance = exp(-7 + 0.2 * v);
            double weight = gsl_ran_gaussian_pdf(centre - 0.4, 0.25) * exp(-0.03 / variance) / (variance * variance);
            mass += weight;
            for (size_t g = 0; g < 2; g++)
                if (in[g])
                    weight *= (gsl_ran_gaussian_pdf(effect[g] - centre, sqrt(variance)) +
                               gsl_ran_gaussian_pdf(effect[g] + centre, sqrt(variance))) /
                              2;
            total += weight;
        }
    return total / mass;
}

/* One part's prior, with the inclusion rate integrated out, times the volume of a grid cell. Constants are dropped. */
static double prior(int k, const int part[2], const int state[2], const double effect[2]) {
    bool in[2] = {part[0] == k && state[0] > 0, part[1] == k && state[1] > 0};
    int included = in[0] + in[1], genes = (part[0] == k) + (part[1] == k);
    return gsl_sf_beta(2 + included, 1 + genes - included) * pow(STEP / COPIES, included) * density(effect, in);
}

/* State 0 of a gene is out; the others run through its copies and the grid of effects. */
static double add_gene(int state, size_t first, double *predictor, size_t *column) {
    *column = first + (size_t)(state - 1) / STEPS;
    double effect = state == 0 ? 0 : STEP * ((state - 1) % STEPS - 7);
    for (size_t i = 0; state > 0 && i < N; i++)
        predictor[i] += effect * rounded[*column][i];
    return effect;
}

/* Two genes, whose columns are listed one after the other, in the given parts. */
static void enumerate(const int part[2], bool exponential, double *probability, double *mean) {
    double total = 0;
    for (int pair = 0; pair < (1 + COPIES * STEPS) * (1 + COPIES * STEPS); pair++) {
        int state[2] = {pair % (1 + COPIES * STEPS), pair / (1 + COPIES * STEPS)};
        double predictor[PL_PARTS][N] = {{0}}, effect[2], weight = 1;
        size_t column[2];
        for (size_t g = 0; g < 2; g++)
            effect[g] = add_gene(state[g], g * COPIES, predictor[part[g]], &column[g]);
        for (int k = 0; k < PL_PARTS; k++)
            weight *= prior(k, part, state, effect);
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

/* The incidence part is aside unless it has both genes. */
static pl_status sample(pl_context *context, pl_arena *arena, size_t in_incidence, bool exponential, size_t rounds,
                        double *probability, double *effect) {
    pl_problem problem = {.outcome = {.n = N, .time = time_of, .event = event_of}};
    pl_packed_column packed[MOST_COLUMNS];
    pl_status status = pl_pack_columns(context, arena, N, order, (pl_columns){MOST_COLUMNS, columns}, packed);
    pl_posterior_settings settings = {
        .copies = COPIES,
        .model = pl_model_named("extreme", exponential ? "exponential" : "loglinear", "mixture"),
        .rounds = rounds,
        .order = order,
        .seed = 1};
    settings.candidates[PL_INCIDENCE] = (pl_packed_candidates){in_incidence, packed, in_incidence < MOST_COLUMNS, 0};
    settings.candidates[PL_LATENCY] =
        (pl_packed_candidates){MOST_COLUMNS - in_incidence, packed + in_incidence, false, 0};
    pl_posterior result[PL_PARTS] = {{probability, effect}, {probability + in_incidence, effect + in_incidence}};
    return status == PL_OK ? pl_sample_posterior(context, &problem, &settings, result) : status;
}

static void compare(const int part[2], bool exponential) {
    double exact[MOST_COLUMNS] = {0}, exact_effect[MOST_COLUMNS] = {0}, found[MOST_COLUMNS], effect[MOST_COLUMNS];
    pl_context context;
    pl_context_open(&context, 1);
    size_t in_incidence = (size_t)COPIES * ((part[0] == PL_INCIDENCE) + (part[1] == PL_INCIDENCE));
    pl_arena arena = {0};
    CHECK(sample(&context, &arena, in_incidence, exponential, SANITIZED ? 300 : 16000, found, effect) == PL_OK);
    pl_arena_free(&arena);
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

static pl_status sample_absences(pl_context *context, pl_arena *arena, size_t genes, const pl_absence *absence) {
    pl_problem problem = {.outcome = {.n = N, .time = time_of, .event = event_of}};
    pl_packed_column packed[2];
    double found[2][2];
    pl_status status = pl_pack_columns(context, arena, N, order, (pl_columns){2, columns}, packed);
    pl_posterior_settings settings = {.copies = 1,
                                      .model = pl_model_named("extreme", "exponential", "mixture"),
                                      .rounds = SANITIZED ? 100 : 8000,
                                      .order = order,
                                      .candidates[PL_LATENCY] = {genes, packed, false, 2 - genes},
                                      .absences = 1,
                                      .absence = absence};
    pl_posterior result[PL_PARTS] = {[PL_LATENCY] = {found[0], found[1]}};
    return status == PL_OK ? pl_sample_posterior(context, &problem, &settings, result) : status;
}

static void sweeps_without_genes_match_chains_without_them(void) {
    double share[2], residual[2][PL_PARTS][N];
    pl_context context;
    pl_context_open(&context, 1);
    pl_arena arena = {0};
    for (size_t k = 0; k < 2; k++) {
        pl_absence absence = {{0, 2 * k}, {NULL, (size_t[]){0, 1}}, &share[k], {residual[k][0], residual[k][1]}};
        CHECK(sample_absences(&context, &arena, 2 * k, &absence) == PL_OK);
    }
    pl_arena_free(&arena);
    pl_context_close(&context);
    CHECK(share[0] == 1 && share[1] < 0.5);
    for (size_t i = 0; !SANITIZED && i < N; i++)
        for (int k = 0; k < PL_PARTS; k++)
            CHECK_NEAR(residual[0][k][i], residual[1][k][i], 0.03);
}

static pl_status sample_briefly(pl_context *context, pl_arena *arena, void *data) {
    double *found = data;
    return sample(context, arena, COPIES, false, 5, found, found + MOST_COLUMNS);
}

static void does_not_depend_on_threads(void) {
    double found[2][2 * MOST_COLUMNS];
    for (int k = 0; k < 2; k++) {
        pl_context context;
        pl_context_open(&context, k + 1);
        pl_arena arena = {0};
        CHECK(sample_briefly(&context, &arena, found[k]) == PL_OK);
        pl_arena_free(&arena);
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
    round_as_packed();
    RUN(matches_enumeration_with_a_gene_in_each_part);
    RUN(matches_enumeration_with_competing_genes);
    RUN(sweeps_without_genes_match_chains_without_them);
    RUN(does_not_depend_on_threads);
    RUN(survives_failing_allocations);
    return 0;
}
