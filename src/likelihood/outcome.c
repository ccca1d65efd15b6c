#include "plateau/outcome.h"

pl_outcome pl_outcome_take(pl_arena *arena, const pl_outcome *outcome, size_t count, const size_t *rows) {
    pl_outcome taken = *outcome;
    taken.n = count;
    const double **fields[] = {&taken.time,   &taken.event,      &taken.entry,   &taken.lower,   &taken.cause,
                               &taken.weight, &taken.background, &taken.subject, &taken.stratum, &taken.history};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++) {
        const double *source = *fields[k];
        double *values = source ? PL_NEW(arena, double, count) : NULL;
        for (size_t i = 0; values && i < count; i++)
            values[i] = source[rows[i]];
        *fields[k] = values;
    }
    return taken;
}
