#include "posterior/posterior_visits.h"

static model_term term_of(const part_state *part, size_t j) {
    model_term term = part->prior;
    term.column = part->column + j * term.copies;
    if (part->gene[j].unmasked) {
        term.odds *= (float)term.copies;
        term.copies = 1;
    }
    return term;
}

static void count_visit(const walker *walk, gene_state *gene, float chance) {
    gene->chance += chance;
    gene->visits++;
    gene->tallied_visits += !walk->warming;
}

static void move_gene(walker *walk, part_state *part, size_t j, move_start start) {
    gene_state *gene = &part->gene[j];
    term_value before = gene->value;
    model_term term = term_of(part, j);
    size_t first = j * part->prior.copies;
    float *probability = walk->warming ? NULL : part->probability + first;
    count_visit(walk, gene, pl_walker_move(walk, &term, start, &gene->value, probability, part->effect + first));
    pl_replace_effect(&part->totals, before, gene->value);
}

/* Takes the first genes, for as long as they are out and there is room. Returns their number. */
static size_t fill_batch(const part_state *part, size_t count, const size_t *gene, column_batch *batch) {
    size_t taken = 0, lanes = 0;
    for (; taken < count && part->gene[gene[taken]].value.copy == TERM_OUT; taken++) {
        model_term term = term_of(part, gene[taken]);
        if (lanes + term.copies > BATCH_LANES)
            break;
        for (size_t c = 0; c < term.copies; c++, lanes++) {
            batch->value[lanes] = term.column[c].value;
            batch->scale[lanes] = term.column[c].scale;
            batch->weight[lanes] = term.column[c].scale > 0 ? term.odds : 0;
        }
    }
    batch->lanes = lanes;
    return taken;
}

static void list_upcoming(const part_state *part, const size_t *gene, const size_t *end, column_batch *batch) {
    size_t copies = part->prior.copies;
    for (size_t lane = 0; gene < end && lane + copies <= BATCH_LANES; gene++)
        for (size_t c = 0; c < copies; c++)
            batch->upcoming[lane++] = part->column[*gene * copies + c].value;
}

/* Visits a gene whose copies start at this lane of a weighed batch. Returns the lane after them. */
static size_t visit_weighed(walker *walk, part_state *part, size_t j, const column_batch *batch, size_t lane) {
    size_t copies = part->gene[j].unmasked ? 1 : part->prior.copies, first = j * part->prior.copies;
    const float *weight = batch->weight + lane;
    float weight_in = 0;
    for (size_t c = 0; c < copies; c++)
        weight_in += weight[c];
    move_start start = isfinite(weight_in) ? (move_start){1, pl_uniform(&walk->rng)} : pl_walker_start(walk);
    if (!isfinite(weight_in) || start.choice * (1 + weight_in) < weight_in) {
        move_gene(walk, part, j, start);
        return lane + copies;
    }
    float share = 1 / (1 + weight_in);
    for (size_t c = 0; !walk->warming && c < copies; c++) {
        part->probability[first + c] += share * weight[c];
        part->effect[first + c] += share * weight[c] * batch->mean[lane + c];
    }
    count_visit(walk, &part->gene[j], share * weight_in);
    return lane + copies;
}

void pl_visit_genes(walker *walk, part_state *part, size_t count, const size_t *gene) {
    column_batch batch = {0};
    for (size_t lane = 0; count > 0 && lane < BATCH_LANES; lane++)
        batch.value[lane] = batch.upcoming[lane] = part->column->value;
    for (const size_t *end = gene + count; gene < end;) {
        if (part->gene[*gene].value.copy != TERM_OUT) {
            move_gene(walk, part, *gene++, pl_walker_start(walk));
            continue;
        }
        const size_t *batch_end = gene + fill_batch(part, (size_t)(end - gene), gene, &batch);
        if (part->fetched > 0)
            list_upcoming(part, batch_end, end, &batch);
        pl_walker_weigh(walk, &part->prior, part->fetched, &batch);
        /* A gene that enters changes the weights of the rest. */
        size_t lane = 0;
        do
            lane = visit_weighed(walk, part, *gene++, &batch, lane);
        while (gene < batch_end && part->gene[gene[-1]].value.copy == TERM_OUT);
    }
}
