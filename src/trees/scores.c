#include "trees/coding.h"

size_t pl_tree_end(pl_trees trees, size_t first, size_t *upper) {
    size_t waiting[PL_MOST_DEPTH], depth = 0; /* splits whose upper branch is yet to come */
    for (size_t node = first; node < trees.nodes; node++)
        if (trees.gene[node] != 0) {
            if (depth == PL_MOST_DEPTH)
                break;
            waiting[depth++] = node;
        } else if (depth == 0)
            return node + 1;
        else if (depth--, upper)
            upper[waiting[depth]] = node + 1;
    return SIZE_MAX;
}

static pl_status add_scores(pl_context *context, pl_trees trees, size_t n, pl_columns columns, const double *mean,
                            const double *sd, size_t *upper, double *score) {
    for (size_t node = 0; node < trees.nodes; node++)
        if (!(trees.gene[node] == 0 || (trees.gene[node] >= 1 && trees.gene[node] <= (double)columns.count)))
            return pl_fail(context, PL_BAD_INPUT, "a tree splits on a gene that the model lacks");
    pl_status status = PL_OK;
    for (size_t root = 0, end; root < trees.nodes && status == PL_OK; root = end) {
        end = pl_tree_end(trees, root, upper);
        if (end == SIZE_MAX)
            return pl_fail(context, PL_BAD_INPUT, "a tree is cut short or too deep");
        for (size_t i = 0; i < n; i++) {
            size_t node = root;
            while (trees.gene[node] != 0) {
                size_t j = (size_t)trees.gene[node] - 1;
                node = pl_tree_code(columns.column[j][i], mean[j], sd[j]) < trees.value[node] ? node + 1 : upper[node];
            }
            score[i] += trees.value[node];
        }
        status = pl_progress(context, (double)end / (double)trees.nodes);
    }
    return status;
}

pl_status pl_add_tree_scores(pl_context *context, pl_trees trees, size_t n, pl_columns columns, const double *mean,
                             const double *sd, double *score) {
    pl_arena arena = {0};
    size_t *upper = PL_NEW(&arena, size_t, trees.nodes);
    pl_status status =
        upper ? add_scores(context, trees, n, columns, mean, sd, upper, score) : pl_out_of_memory(context);
    pl_arena_free(&arena);
    return status;
}
