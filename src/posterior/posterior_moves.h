/* The Metropolis-Hastings move that the posterior sampler applies to every term of the model. */
#ifndef PLATEAU_POSTERIOR_MOVES_H
#define PLATEAU_POSTERIOR_MOVES_H

#include "likelihood/single.h"
#include "plateau/posterior.h"
#include "plateau/random.h"

/* Rows are padded with zeros to a multiple of this, so that no loop has a tail. */
enum { ROW_BLOCK = 32 };

/* A part's slopes as integers, which are several times as quick to multiply with a column. */
typedef struct {
    int16_t *slope;
    float step;      /* what 1 stands for */
    float curvature; /* summed over the rows, which is about that along any standardized column */
    bool stale;
} rounded_rows;

typedef struct {
    pl_single_rows exact;
    rounded_rows rounded[PL_PARTS];
} row_state;

typedef struct {
    size_t rows; /* padded */
    pl_single *likelihood;
    double theta[PL_MOST_BASELINE]; /* its level stays put, since the latency's intercept moves instead */
    row_state current, trial;
    float *working; /* scratch, one a row */
    pl_rng rng;
    bool warming; /* moves then give up detailed balance to reach the bulk of the posterior from anywhere */
} walker;

/* A coefficient, the columns that may carry it, and its prior. */
typedef struct {
    int part;
    const pl_packed_column *column;
    size_t copies;
    float odds;              /* of each copy against being out; zero for a term that is always in */
    float centre, precision; /* the coefficient's prior is normal around centre or -centre, with equal chance */
    float hopeless;          /* a copy whose squared z is below this has next to no chance of entering */
} model_term;

enum { TERM_OUT = -1 };

typedef struct {
    int copy;          /* or TERM_OUT */
    float coefficient; /* zero while out */
    float side;        /* 1 or -1: the half of the prior that the coefficient belongs to */
} term_value;

/* Adds a multiple of a column to a predictor, unconditionally. */
void pl_walker_shift(walker *walk, int part, const pl_packed_column *column, double coefficient);

/* Updates theta[k], whose prior is normal around zero. */
void pl_walker_move_baseline(walker *walk, size_t k, double prior_sd);

/* Columns of genes that are out. Nearly every such gene proposes to stay out, so several are weighed at one state. */
enum { BATCH_LANES = 32 };

typedef struct {
    size_t lanes;
    const int8_t *value[BATCH_LANES];    /* all can be read, even beyond the lanes */
    const int8_t *upcoming[BATCH_LANES]; /* likewise: the columns to prefetch */
    float scale[BATCH_LANES];
    float weight[BATCH_LANES]; /* a copy's prior odds, which become the proposal's; infinite unless it is hopeless */
    float mean[BATCH_LANES];   /* of its coefficient */
} column_batch;

/* Finds the weights that pl_walker_move would, without damping. `fetched` is how many bytes of a column to prefetch. */
void pl_walker_weigh(walker *walk, const model_term *prior, size_t fetched, column_batch *batch);

/* The random numbers that start a move. */
typedef struct {
    float damping; /* multiplies the curvature */
    double choice; /* uniform: it picks a copy if its product with 1 + the weights lies below the weights */
} move_start;

move_start pl_walker_start(walker *walk);

/* Updates one term. Unless they are NULL, adds to `probability` and `effect`, for each copy, an unbiased estimate of
 * the indicator and of the coefficient after the move. Returns the approximate probability that the term is in. */
float pl_walker_move(walker *walk, const model_term *term, move_start start, term_value *value, float *probability,
                     float *effect);

#endif
