/* Forward selection by least squares. Each part keeps an orthonormal basis of its chosen columns, and for every
 * candidate what that basis leaves of it. Imitating a model's score chooses far more steadily than fitting the outcome,
 * since the score has the noise averaged out. */
#include "plateau/learn.h"

#include "base/simd.h"
#include "base/sizes.h"

#include <cblas.h>

/* A column with less than this share of its variance left repeats the chosen ones. */
static const double LEAST_LEFT = 1e-4;

typedef struct {
    size_t n, rank, room;
    pl_columns candidates;
    pl_moments *moments;
    double *left,
        *cross; /* of each standardized candidate, outside the basis: its square, and its product with the score */
    double *basis, *triangle; /* the chosen columns are basis * triangle */
    double *along;            /* the score's product with each vector of the basis */
    size_t *chosen;           /* the candidate behind each vector, or SIZE_MAX if it is forced in */
} selection;

PL_INLINE double product(const selection *s, size_t j, const double *vector) {
    const double *x = s->candidates.column[j];
    double sum = 0, mean = s->moments[j].mean;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < s->n; i++)
        sum += (x[i] - mean) * vector[i];
    return s->moments[j].sd > 0 ? sum / s->moments[j].sd : 0;
}

PL_VECTORIZED static void add_column(selection *s, const double *x, size_t candidate, const double *score) {
    pl_moments moments = pl_column_moments(s->n, x);
    if (moments.sd == 0 || s->rank == s->room)
        return;
    int n = (int)s->n;
    double *vector = s->basis + s->rank * s->n, *above = s->triangle + s->rank * s->room;
    for (size_t i = 0; i < s->n; i++)
        vector[i] = (x[i] - moments.mean) / moments.sd;
    for (size_t k = 0; k < s->rank; k++) {
        above[k] = cblas_ddot(n, s->basis + k * s->n, 1, vector, 1);
        cblas_daxpy(n, -above[k], s->basis + k * s->n, 1, vector, 1);
    }
    double length = above[s->rank] = cblas_dnrm2(n, vector, 1);
    if (length * length < LEAST_LEFT * n)
        return;
    cblas_dscal(n, 1 / length, vector, 1);
    double along = s->along[s->rank] = cblas_ddot(n, vector, 1, score, 1);
    s->chosen[s->rank++] = candidate;
    for (size_t j = 0; j < s->candidates.count; j++) {
        double shared = product(s, j, vector);
        s->left[j] -= shared * shared;
        s->cross[j] -= shared * along;
    }
}

PL_VECTORIZED static void open_selection(pl_arena *arena, size_t n, const pl_part *part, size_t most,
                                         const pl_imitated *target, selection *s) {
    enum { COLUMNS_A_GENE = 8 }; /* on average, to leave room for factors */
    size_t count = part->candidates.count;
    size_t room = pl_smaller(n, part->forced.count + pl_smaller(count, COLUMNS_A_GENE * most));
    *s = (selection){.n = n,
                     .room = room,
                     .candidates = part->candidates,
                     .moments = PL_NEW(arena, pl_moments, count),
                     .left = PL_NEW(arena, double, count),
                     .cross = PL_NEW(arena, double, count),
                     .basis = PL_NEW(arena, double, n *room),
                     .triangle = PL_NEW(arena, double, room *room),
                     .along = PL_NEW(arena, double, room),
                     .chosen = PL_NEW(arena, size_t, room)};
    for (size_t j = 0; j < count && !arena->failed; j++) {
        s->moments[j] = pl_column_moments(n, part->candidates.column[j]);
        s->left[j] = s->moments[j].sd > 0 ? (double)(n - 1) : 0;
        s->cross[j] = product(s, j, target->score);
    }
    for (size_t j = 0; j < part->forced.count && !arena->failed; j++)
        add_column(s, part->forced.column[j], SIZE_MAX, target->score);
}

/* SIZE_MAX if none gains anything. */
static size_t best_gene(const selection s[PL_PARTS], const pl_imitated part[PL_PARTS], size_t genes, double *gain) {
    for (size_t gene = 0; gene < genes; gene++)
        gain[gene] = 0;
    for (int k = 0; k < PL_PARTS; k++)
        for (size_t j = 0; j < s[k].candidates.count; j++)
            if (s[k].left[j] >= LEAST_LEFT * (double)s[k].n)
                gain[part[k].gene[j]] += part[k].weight * s[k].cross[j] * s[k].cross[j] / s[k].left[j];
    size_t best = genes > 0 ? cblas_idamax((int)genes, gain, 1) : 0;
    return genes > 0 && gain[best] > 0 ? best : SIZE_MAX;
}

static pl_status imitate(pl_context *context, pl_arena *arena, const pl_problem *problem, size_t genes, size_t most,
                         const pl_imitated part[PL_PARTS]) {
    selection s[PL_PARTS];
    double *gain = PL_NEW(arena, double, genes);
    for (int k = 0; k < PL_PARTS; k++)
        open_selection(arena, problem->outcome.n, &problem->part[k], most, &part[k], &s[k]);
    pl_status status = arena->failed ? pl_out_of_memory(context) : PL_OK;
    for (size_t step = 0, gene; step < most && status == PL_OK && (gene = best_gene(s, part, genes, gain)) != SIZE_MAX;
         step++) {
        for (int k = 0; k < PL_PARTS; k++)
            for (size_t j = 0; j < s[k].candidates.count; j++)
                if (part[k].gene[j] == gene) {
                    add_column(&s[k], s[k].candidates.column[j], j, part[k].score);
                    s[k].left[j] = 0;
                }
        status = pl_progress(context, (double)step / (double)most);
    }
    for (int k = 0; k < PL_PARTS && status == PL_OK; k++) {
        if (s[k].rank > 0)
            cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (int)s[k].rank, s[k].triangle,
                        (int)s[k].room, s[k].along, 1);
        for (size_t place = 0; place < s[k].rank; place++)
            if (s[k].chosen[place] != SIZE_MAX)
                part[k].effect[s[k].chosen[place]] = s[k].along[place];
    }
    return status;
}

pl_status pl_imitate(pl_context *context, const pl_problem *problem, size_t genes, size_t most,
                     const pl_imitated part[PL_PARTS]) {
    pl_arena arena = {0};
    pl_status status = imitate(context, &arena, problem, genes, most, part);
    pl_arena_free(&arena);
    return status;
}
