/* The deep machine's gradients against finite differences. */
#include "check.h"
#include "knockoff/deep/loss.h"
#include "knockoff/deep/network.h"
#include "plateau/random.h"

static const double STEP = 1e-6;

static pl_batch batch;

/* Correlated columns, with knockoffs that are `scale` times as wide as they should be. */
static void fill_batch(pl_rng *rng, size_t rows, size_t columns, double scale) {
    batch = (pl_batch){.rows = rows, .columns = columns, .swapped = pl_random_bits(rng)};
    for (size_t i = 0; i < rows; i++) {
        double shared = pl_normal(rng);
        for (size_t a = 0; a < columns; a++) {
            batch.pair[i][a] = 0.6 * shared + 0.8 * pl_normal(rng);
            batch.pair[i][PL_BATCH_COLUMNS + a] = scale * (0.6 * shared + 0.8 * pl_normal(rng));
            batch.target[i][a] = 0.8 * sqrt(2) * pl_normal(rng);
        }
    }
}

static void loss_has_its_slopes(void) {
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t columns = 3; columns <= PL_BATCH_COLUMNS; columns += 5) {
        fill_batch(&rng, 21, columns, 1.3);
        for (size_t at = 0; at < batch.rows * columns; at++) {
            double *knockoff = &batch.pair[at / columns][PL_BATCH_COLUMNS + at % columns], value = *knockoff;
            *knockoff = value + STEP;
            double above = pl_total_loss(pl_batch_loss(&batch));
            *knockoff = value - STEP;
            double below = pl_total_loss(pl_batch_loss(&batch));
            *knockoff = value;
            pl_batch_loss(&batch);
            CHECK_NEAR((above - below) / (2 * STEP), batch.slope[at / columns][at % columns], 1e-8);
        }
    }
}

static void each_term_is_zero_only_for_exact_knockoffs(void) {
    enum { BATCHES = 100, TERMS = 5 };
    pl_rng rng;
    pl_rng_open(&rng, 2, 0);
    for (int exact = 0; exact < 2; exact++) {
        double found[TERMS][BATCHES];
        for (size_t b = 0; b < BATCHES; b++) {
            fill_batch(&rng, 48, PL_BATCH_COLUMNS, exact ? 1 : 1.4);
            pl_machine_loss loss = pl_batch_loss(&batch);
            const double term[TERMS] = {loss.mmd_full, loss.mmd_partial, loss.moments, loss.sizes, loss.correlation};
            for (size_t t = 0; t < TERMS; t++)
                found[t][b] = term[t];
        }
        for (size_t t = 0; t < TERMS; t++) {
            pl_moments moments = pl_column_moments(BATCHES, found[t]);
            double z = moments.mean / moments.sd * sqrt(BATCHES);
            CHECK(exact ? fabs(z) < 4 : z > 8);
        }
    }
}

enum { CASES = 7 };

static double input[CASES * PL_NET_INPUTS], by_output[CASES * PL_NET_OUTPUTS], memory[CASES * PL_NET_MEMORY];

static double weighted_output(const pl_network *network) {
    double output[CASES * PL_NET_OUTPUTS], sum = 0;
    pl_network_forward(network, CASES, input, memory, output);
    for (size_t k = 0; k < CASES * PL_NET_OUTPUTS; k++)
        sum += by_output[k] * output[k];
    return sum;
}

static void network_has_its_gradient(void) {
    static pl_network network, gradient;
    pl_rng rng;
    pl_rng_open(&rng, 3, 0);
    for (size_t k = 0; k < CASES * PL_NET_INPUTS; k++)
        input[k] = pl_normal(&rng);
    for (size_t k = 0; k < CASES * PL_NET_OUTPUTS; k++)
        by_output[k] = pl_normal(&rng);
    pl_network_start(&network, 1);
    CHECK(weighted_output(&network) == 0);
    for (size_t k = 0; k < PL_NET_WEIGHTS; k++)
        network.flat[k] += 0.1 * pl_normal(&rng);
    weighted_output(&network);
    pl_network_backward(&network, CASES, input, memory, by_output, &gradient);
    for (size_t k = 0; k < PL_NET_WEIGHTS; k++) {
        double value = network.flat[k];
        network.flat[k] = value + STEP;
        double above = weighted_output(&network);
        network.flat[k] = value - STEP;
        CHECK_NEAR((above - weighted_output(&network)) / (2 * STEP), gradient.flat[k], 1e-7);
        network.flat[k] = value;
    }
}

int main(void) {
    RUN(loss_has_its_slopes);
    RUN(each_term_is_zero_only_for_exact_knockoffs);
    RUN(network_has_its_gradient);
}
