/* A deep knockoff machine that corrects Gaussian knockoffs. One small network serves every cell of the matrix: it sees
 * the cell, its Gaussian knockoff and how extreme its row is, and rescales and shifts the knockoff's noise. The weights
 * thus do not grow with the number of columns, and a few hundred rows are enough to train them. */
#ifndef PLATEAU_KNOCKOFF_MACHINE_H
#define PLATEAU_KNOCKOFF_MACHINE_H

#include "knockoff/deep/network.h"
#include "knockoff/gaussian/gaussian.h"

typedef struct {
    double mean, inverse_sd; /* of the column */
    double residual_sd;      /* the root mean square of the column less its expected knockoff, standardized */
    double noise;            /* about the standard deviation of the knockoff around that */
} pl_column_traits;

typedef struct {
    const pl_gaussian *gaussian; /* with the sparse model */
    double **expected;           /* by position: each column's expected Gaussian knockoff */
    pl_column_traits *traits;    /* by place */
    double *row_energy;          /* the mean square of each row's residuals, each in units of its column's */
    pl_network network;
    pl_machine_facts facts;
} pl_machine;

/* A cell on the standardized scale. */
typedef struct {
    double x, gaussian;
    double lever[PL_NET_OUTPUTS]; /* how far the knockoff moves for each of the network's outputs */
} pl_knockoff_cell;

/* Prepares everything but the network. */
pl_status pl_machine_prepare(pl_context *context, pl_arena *arena, const pl_gaussian *gaussian, pl_machine *machine);

/* Describes the cell in this place and row of the data, whose Gaussian knockoff is `drawn`, and writes its inputs. */
pl_knockoff_cell pl_machine_cell(const pl_machine *machine, size_t place, size_t row, double drawn, double *input);

static inline double pl_corrected(const pl_knockoff_cell *cell, const double *output) {
    return cell->gaussian + cell->lever[0] * output[0] + cell->lever[1] * output[1];
}

/* Trains on clusters of linked columns, and keeps the weights that do best on held-out rows. */
pl_status pl_machine_train(pl_context *context, uint64_t seed, pl_machine *machine);

/* Corrects one copy of Gaussian knockoffs in place. */
pl_status pl_machine_correct(pl_context *context, const pl_machine *machine, double *const *knockoff);

#endif
