/* A small multilayer perceptron with PReLU activations, on BLAS. */
#ifndef PLATEAU_KNOCKOFF_NETWORK_H
#define PLATEAU_KNOCKOFF_NETWORK_H

#include <stddef.h>
#include <stdint.h>

enum { PL_NET_INPUTS = 8, PL_NET_WIDTH = 24, PL_NET_DEPTH = 3, PL_NET_OUTPUTS = 2 };

typedef struct {
    double weight[PL_NET_WIDTH][PL_NET_WIDTH]; /* by input, then output; the first layer uses PL_NET_INPUTS of them */
    double bias[PL_NET_WIDTH];
    double leak[PL_NET_WIDTH]; /* the activation's slope below zero */
} pl_layer;

typedef struct {
    pl_layer hidden[PL_NET_DEPTH];
    double output[PL_NET_WIDTH][PL_NET_OUTPUTS];
} pl_weights;

enum { PL_NET_WEIGHTS = sizeof(pl_weights) / sizeof(double) };

/* Weights or their gradient, by layer or as one vector. */
typedef union {
    pl_weights by;
    double flat[PL_NET_WEIGHTS];
} pl_network;

/* Random hidden layers and a zero output layer, so that the network starts by answering zero. */
void pl_network_start(pl_network *network, uint64_t seed);

/* The doubles of working memory that each case needs. */
enum { PL_NET_MEMORY = (2 * PL_NET_DEPTH + 2) * PL_NET_WIDTH };

/* Each case's inputs lie together, and so do its outputs. */
void pl_network_forward(const pl_network *network, size_t cases, const double *input, double *memory, double *output);

/* After a forward pass with the same memory: from the loss's derivatives by the outputs to those by the weights. */
void pl_network_backward(const pl_network *network, size_t cases, const double *input, double *memory,
                         const double *by_output, pl_network *gradient);

#endif
