#include "plateau/contingency.h"

#include "base/sizes.h"
#include "plateau/arena.h"
#include "plateau/random.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t rows, columns, total;
    size_t *down, *across, *left; /* the totals of rows and of columns, and what a draw has left of the latter */
    double *log_factorial;
    pl_rng rng;
} margins;

static double log_choose(const margins *self, size_t n, size_t k) {
    return self->log_factorial[n] - self->log_factorial[k] - self->log_factorial[n - k];
}

/* How many of those drawn are marked. Inversion from the mode outwards takes about a standard deviation of steps. */
static size_t hypergeometric(margins *self, size_t marked, size_t others, size_t drawn) {
    size_t least = drawn > others ? drawn - others : 0, most = pl_smaller(marked, drawn);
    size_t low = (drawn + 1) * (marked + 1) / (marked + others + 2), high = low;
    double below = exp(log_choose(self, marked, low) + log_choose(self, others, drawn - low) -
                       log_choose(self, marked + others, drawn));
    double above = below, rest = pl_uniform(&self->rng) - below;
    size_t found = low;
    while (rest > 0 && (low > least || high < most)) {
        if (high < most && (above >= below || low == least)) {
            above *= (double)((marked - high) * (drawn - high)) / (double)((high + 1) * (others + high + 1 - drawn));
            rest -= above;
            found = ++high;
        } else {
            below *= (double)(low * (others + low - drawn)) / (double)((marked - low + 1) * (drawn - low + 1));
            rest -= below;
            found = --low;
        }
    }
    return found;
}

/* The sum of a random table's log factorials, which rises as its probability falls. */
static double draw_table(margins *self) {
    double rarity = 0;
    size_t unplaced = self->total;
    memcpy(self->left, self->across, self->columns * sizeof *self->left);
    for (size_t i = 0; i < self->rows; unplaced -= self->down[i++]) {
        size_t wanted = self->down[i], beyond = unplaced;
        for (size_t j = 0; j < self->columns && wanted > 0; j++) {
            beyond -= self->left[j];
            size_t count = hypergeometric(self, self->left[j], beyond, wanted);
            rarity += self->log_factorial[count];
            self->left[j] -= count;
            wanted -= count;
        }
    }
    return rarity;
}

static pl_status count_rarer(pl_context *context, margins *self, const double *counts, size_t draws, double *p) {
    double seen = 0, rarer = 1;
    for (size_t n = 2; n <= self->total; n++)
        self->log_factorial[n] = self->log_factorial[n - 1] + log((double)n);
    for (size_t k = 0; k < self->rows * self->columns; k++) {
        self->down[k / self->columns] += (size_t)counts[k];
        self->across[k % self->columns] += (size_t)counts[k];
        seen += self->log_factorial[(size_t)counts[k]];
    }
    pl_status status = PL_OK;
    pl_rng_open(&self->rng, 1, 0);
    for (size_t draw = 0; draw < draws && status == PL_OK; draw++) {
        rarer += draw_table(self) >= seen - 1e-7 - 1e-14 * seen;
        status = draw % 256 ? PL_OK : pl_progress(context, (double)draw / (double)draws);
    }
    *p = rarer / (double)(draws + 1);
    return status;
}

pl_status pl_simulate_fisher(pl_context *context, size_t rows, size_t columns, const double *counts, size_t draws,
                             double *p) {
    double total = 0;
    for (size_t k = 0; k < rows * columns; k++)
        total += counts[k] >= 0 && counts[k] == floor(counts[k]) ? counts[k] : INFINITY;
    if (total > 1e8)
        return pl_fail(context, PL_BAD_INPUT, "the counts must be whole, and add up to at most 100 million");
    pl_arena scratch = {0};
    margins self = {.rows = rows,
                    .columns = columns,
                    .total = (size_t)total,
                    .down = PL_NEW(&scratch, size_t, rows),
                    .across = PL_NEW(&scratch, size_t, columns),
                    .left = PL_NEW(&scratch, size_t, columns),
                    .log_factorial = PL_NEW(&scratch, double, (size_t)total + 1)};
    pl_status status = scratch.failed ? pl_out_of_memory(context) : count_rarer(context, &self, counts, draws, p);
    pl_arena_free(&scratch);
    return status;
}
