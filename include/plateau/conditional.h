/* The law of each column given all the others, which is the law of its knockoff when it alone is replaced. A score that
 * is linear in the column is then normal over all such knockoffs, so none has to be drawn. Nothing here is random.
 *
 * A test is of one column or of a group. The columns come first, in their own order, and then the groups that have two
 * members or more. A group stands for the mean of its members, and is conditional on the columns outside it. */
#ifndef PLATEAU_CONDITIONAL_H
#define PLATEAU_CONDITIONAL_H

#include "plateau/knockoffs.h"

typedef struct pl_conditional pl_conditional;

typedef struct {
    size_t tests, factors;
    const bool *constant, *duplicate; /* as in pl_knockoff_facts */
    const size_t *group;              /* for each column, its group's test, or else its own */
    const double *unexplained;        /* for each test, the share of its variance that the other columns leave */
} pl_conditional_facts;

/* Columns whose mean absolute correlation reaches `correlation` form groups. With `copula`, their normal scores stand
 * for them. The model lives in the arena. */
pl_status pl_conditional_fit(pl_context *context, pl_arena *arena, const pl_knockoff_data *data, double correlation,
                             bool copula, const pl_conditional **model);

pl_conditional_facts pl_conditional_facts_of(const pl_conditional *model);

/* The product of a test's column with some residuals, in standard deviations of an unrelated column's product. It is
 * centre + spread * z. If the residuals do not depend on the column, z is standard normal over its knockoffs, and the
 * other two do not change. All three are zero for a column that is constant or that the others fix. */
typedef struct {
    double *centre, *spread, *z; /* one value a test */
} pl_conditional_score;

/* Scores these tests against each column of n residuals, which are in the data's row order. */
pl_status pl_conditional_scores(pl_context *context, const pl_conditional *model, pl_columns residuals, size_t count,
                                const size_t *test, const pl_conditional_score *scores);

#endif
