#include "failing_memory.h"
#include "plateau/filter.h"

enum { UNITS = 6 };

static pl_status filter_and_weigh(pl_context *context, pl_arena *arena, void *data) {
    (void)arena;
    static const double w[UNITS] = {4, -2, 3, 0, 2, 1};
    double *fdr = data, *evalue = fdr + UNITS, fingerprint;
    pl_columns columns = {1, (const double *const[]){w}};
    pl_status status = pl_fingerprints(context, UNITS, columns, (size_t[]){0, 1, 2, 3, 4, 5}, 1, &fingerprint);
    if (status == PL_OK)
        status = pl_knockoff_filter(context, UNITS, 2, w, fdr);
    return status == PL_OK ? pl_knockoff_evalues(context, UNITS, 2, w, 0.25, evalue) : status;
}

/* Thresholds 4, 3, 2 and 1 estimate the FDR as 1/2, 1/4, 2/6 and 2/8. */
static void matches_a_worked_case_and_survives_failing_allocations(void) {
    static const double expected[2 * UNITS] = {0.25, 1, 0.25, 1, 0.25, 0.25, 6, 0, 6, 0, 6, 6};
    double found[2 * UNITS];
    check_each_allocation_failing(filter_and_weigh, found);
    for (int k = 0; k < 2 * UNITS; k++)
        CHECK(found[k] == expected[k]);
}

int main(void) {
    RUN(matches_a_worked_case_and_survives_failing_allocations);
    return 0;
}
