#include "failing_memory.h"
#include "plateau/filter.h"

enum { UNITS = 6 };

static pl_status filter_and_weigh(pl_context *context, pl_arena *arena, void *data) {
    (void)arena;
    static const double w[UNITS] = {4, -2, 3, 0, 2, 1};
    double *fdr = data, *evalue = fdr + UNITS;
    pl_status status = pl_knockoff_filter(context, UNITS, 2, w, NULL, fdr);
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

enum { ROWS = 4, GENES = 3, COPIES = 3 };

static const double A[ROWS] = {1, 5, 2, 0}, B[ROWS] = {3, 1, 4, 1}, C[ROWS] = {2, 7, 1, 8},
                    TWICE_A[ROWS] = {2, 10, 4, 0};

/* The first two genes form a unit, and the third has two copies that differ only in scale. */
static const double *const COLUMNS[COPIES][GENES] = {{A, C, A}, {B, A, TWICE_A}, {C, B, B}};

typedef struct {
    size_t first; /* the copy that is called real */
    size_t arranged[GENES * COPIES];
    bool undecidable[GENES];
} shuffling;

static pl_status shuffle(pl_context *context, pl_arena *arena, void *data) {
    (void)arena;
    shuffling *job = data;
    double key[COPIES][GENES];
    const double *keys[COPIES];
    for (size_t c = 0; c < COPIES; c++) {
        pl_columns version = {GENES, COLUMNS[(job->first + c) % COPIES]};
        pl_status status = pl_column_keys(context, ROWS, (size_t[]){0, 1, 2, 3}, version, 1, key[c]);
        if (status != PL_OK)
            return status;
        keys[c] = key[c];
    }
    return pl_shuffle_copies(context, GENES, (pl_columns){COPIES, keys}, (size_t[]){0, 0, 1}, job->arranged,
                             job->undecidable);
}

static void the_shuffle_is_the_same_whichever_copy_is_real(void) {
    shuffling found[COPIES] = {{.first = 0}, {.first = 1}, {.first = 2}};
    for (size_t first = 0; first < COPIES; first++) {
        check_each_allocation_failing(shuffle, &found[first]);
        CHECK(!found[first].undecidable[0] && found[first].undecidable[1]);
        for (size_t place = 0; place < COPIES; place++) {
            CHECK((found[first].arranged[place] + first) % COPIES == found[0].arranged[place]);
            CHECK(found[first].arranged[COPIES + place] == found[first].arranged[place]);
        }
    }
}

int main(void) {
    RUN(matches_a_worked_case_and_survives_failing_allocations);
    RUN(the_shuffle_is_the_same_whichever_copy_is_real);
    return 0;
}
