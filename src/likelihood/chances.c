#include "likelihood/chances.h"

enum { BLOCK = 256 };

/* From derivatives in log S to those in u. */
PL_VECTORIZED static void apply_chain_rule(size_t n, pl_log_terms survival, pl_derivatives out) {
    double *slope = out.slope.part[PL_LATENCY], *between = out.curvature[PL_BETWEEN];
    double *latency = out.curvature[2 * PL_LATENCY];
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        latency[i] = latency[i] * survival.first[i] * survival.first[i] - slope[i] * survival.second[i];
        between[i] *= survival.first[i];
        slope[i] *= survival.first[i];
    }
}

PL_VECTORIZED static void add_density(size_t n, pl_log_terms density, pl_derivatives out) {
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        out.value[i] += density.value[i];
        out.slope.part[PL_LATENCY][i] += density.first[i];
        out.curvature[2 * PL_LATENCY][i] -= density.second[i];
    }
}

void pl_log_chances(const pl_model *model, const double *law_parameter, pl_chance chance, size_t n, const double *eta,
                    const double *u, pl_law_table *table, pl_derivatives out) {
    double value[BLOCK], first[BLOCK], second[BLOCK];
    pl_log_terms terms = {value, first, second};
    bool needs_survival = chance != PL_DENSITY || !model->cure->proportional;
    if (needs_survival && table)
        pl_law_table_expect(table, model->law, law_parameter, n, u);
    for (size_t done = 0; done < n; done += BLOCK) {
        size_t count = pl_smaller(BLOCK, n - done);
        pl_derivatives block = pl_derivatives_from(out, done);
        if (needs_survival && table)
            pl_law_table_read(table, model->law, count, u + done, terms);
        else if (needs_survival)
            model->law->survival(count, u + done, law_parameter, terms);
        model->cure->chance[chance](count, eta + done, value, block);
        if (needs_survival)
            apply_chain_rule(count, terms, block);
        if (chance == PL_DENSITY) {
            model->law->density(count, u + done, law_parameter, terms);
            add_density(count, terms, block);
        }
    }
}
