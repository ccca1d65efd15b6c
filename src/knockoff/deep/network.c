#include "knockoff/deep/network.h"

#include "base/simd.h"
#include "plateau/random.h"

#include <cblas.h>

enum { WIDTH = PL_NET_WIDTH, LAST = PL_NET_DEPTH - 1 };

static int inputs_of(size_t layer) {
    return layer == 0 ? PL_NET_INPUTS : WIDTH;
}

/* The memory holds each layer's sums, then each layer's activations, then two arrays of derivatives. */
static double *sums_of(double *memory, size_t cases, size_t layer) {
    return memory + layer * cases * WIDTH;
}

static double *activations_of(double *memory, size_t cases, size_t layer) {
    return sums_of(memory, cases, PL_NET_DEPTH + layer);
}

void pl_network_start(pl_network *network, uint64_t seed) {
    *network = (pl_network){.flat = {0}};
    pl_rng rng;
    pl_rng_open(&rng, seed, 0);
    for (size_t layer = 0; layer < PL_NET_DEPTH; layer++)
        for (size_t unit = 0; unit < WIDTH; unit++) {
            for (int i = 0; i < inputs_of(layer); i++)
                network->by.hidden[layer].weight[i][unit] = pl_normal(&rng) / sqrt(inputs_of(layer));
            network->by.hidden[layer].leak[unit] = 0.25;
        }
}

PL_VECTORIZED void pl_network_forward(const pl_network *network, size_t cases, const double *input, double *memory,
                                      double *output) {
    for (size_t layer = 0; layer < PL_NET_DEPTH; layer++) {
        const pl_layer *weights = &network->by.hidden[layer];
        double *sum = sums_of(memory, cases, layer), *active = activations_of(memory, cases, layer);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)cases, WIDTH, inputs_of(layer), 1, input,
                    inputs_of(layer), *weights->weight, WIDTH, 0, sum, WIDTH);
        for (size_t at = 0; at < cases * WIDTH; at += WIDTH)
#pragma omp simd
            for (size_t unit = 0; unit < WIDTH; unit++) {
                double x = sum[at + unit] += weights->bias[unit], leaked = weights->leak[unit] * x;
                active[at + unit] = x > 0 ? x : leaked;
            }
        input = active;
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)cases, PL_NET_OUTPUTS, WIDTH, 1, input, WIDTH,
                *network->by.output, PL_NET_OUTPUTS, 0, output, PL_NET_OUTPUTS);
}

PL_VECTORIZED void pl_network_backward(const pl_network *network, size_t cases, const double *input, double *memory,
                                       const double *by_output, pl_network *gradient) {
    *gradient = (pl_network){.flat = {0}};
    double *by_active = activations_of(memory, cases, PL_NET_DEPTH), *by_sum = by_active + cases * WIDTH;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, WIDTH, PL_NET_OUTPUTS, (int)cases, 1,
                activations_of(memory, cases, LAST), WIDTH, by_output, PL_NET_OUTPUTS, 0, *gradient->by.output,
                PL_NET_OUTPUTS);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)cases, WIDTH, PL_NET_OUTPUTS, 1, by_output,
                PL_NET_OUTPUTS, *network->by.output, PL_NET_OUTPUTS, 0, by_active, WIDTH);
    for (size_t layer = PL_NET_DEPTH; layer-- > 0;) {
        const pl_layer *weights = &network->by.hidden[layer];
        pl_layer *slopes = &gradient->by.hidden[layer];
        const double *sum = sums_of(memory, cases, layer);
        for (size_t at = 0; at < cases * WIDTH; at += WIDTH)
#pragma omp simd
            for (size_t unit = 0; unit < WIDTH; unit++) {
                double x = sum[at + unit], slope = by_active[at + unit], leaked = weights->leak[unit] * slope;
                slopes->leak[unit] += x > 0 ? 0 : slope * x;
                slopes->bias[unit] += by_sum[at + unit] = x > 0 ? slope : leaked;
            }
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, inputs_of(layer), WIDTH, (int)cases, 1,
                    layer > 0 ? activations_of(memory, cases, layer - 1) : input, inputs_of(layer), by_sum, WIDTH, 0,
                    *slopes->weight, WIDTH);
        if (layer > 0)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)cases, WIDTH, WIDTH, 1, by_sum, WIDTH,
                        *weights->weight, WIDTH, 0, by_active, WIDTH);
    }
}
