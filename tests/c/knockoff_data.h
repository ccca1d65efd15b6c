/* Correlated columns for the tests of knockoffs. */
#ifndef PLATEAU_KNOCKOFF_DATA_H
#define PLATEAU_KNOCKOFF_DATA_H

#include "check.h"
#include "knockoff/layout.h"
#include "plateau/random.h"

/* Chains of ten columns with this correlation between neighbours, plus `shared` times one of three factors. */
static inline pl_knockoff_data chained_columns(pl_arena *arena, size_t n, size_t p, double correlation, double shared) {
    double **column = pl_new_columns(arena, n, p);
    CHECK(column);
    pl_rng rng;
    pl_rng_open(&rng, n, p);
    for (size_t i = 0; i < n; i++) {
        double factor[3] = {pl_normal(&rng), pl_normal(&rng), pl_normal(&rng)}, chain = 0;
        for (size_t j = 0; j < p; j++) {
            double kept = j % 10 == 0 ? 0 : correlation;
            chain = kept * chain + sqrt(1 - kept * kept) * pl_normal(&rng);
            column[j][i] = chain + shared * factor[j % 3];
        }
    }
    return (pl_knockoff_data){.n = n, .columns = {p, (const double *const *)column}};
}

static inline pl_layout layout_of(pl_context *context, pl_arena *arena, pl_knockoff_data data) {
    pl_layout layout;
    CHECK(pl_layout_make(context, arena, &data, 1, &layout) == PL_OK);
    return layout;
}

static inline double *zeros(pl_arena *arena, size_t count) {
    double *values = PL_NEW(arena, double, count);
    CHECK(values);
    return values;
}

#endif
