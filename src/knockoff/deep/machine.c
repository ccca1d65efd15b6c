#include "knockoff/deep/machine.h"

/* Keeps the inputs finite for a column that its knockoff all but copies. */
static const double LEAST_SPREAD = 1e-6;

static double residual_at(const pl_machine *machine, size_t place, size_t row) {
    const pl_layout *layout = &machine->gaussian->layout;
    double gap = layout->column[place][row] - machine->expected[layout->position[place]][row];
    return gap * machine->traits[place].inverse_sd;
}

static void measure_column(const pl_machine *machine, size_t place) {
    const pl_layout *layout = &machine->gaussian->layout;
    pl_moments moments = pl_column_moments(layout->n, layout->column[place]);
    pl_column_traits *traits = &machine->traits[place];
    *traits = (pl_column_traits){.mean = moments.mean, .inverse_sd = 1 / moments.sd};
    double squares = 0, n = (double)layout->n;
    for (size_t row = 0; row < layout->n; row++)
        squares += pow(residual_at(machine, place, row), 2) / n;
    double whole = 2 * machine->gaussian->s[place] * pow(layout->scale[place] / moments.sd, 2);
    whole *= (n - (double)layout->rank) / n;
    traits->residual_sd = fmax(sqrt(squares), LEAST_SPREAD);
    traits->noise = fmax(sqrt(fmax(whole - squares, whole / 20)), LEAST_SPREAD);
    for (size_t row = 0; row < layout->n; row++)
        machine->row_energy[row] += pow(residual_at(machine, place, row) / traits->residual_sd, 2) / (double)layout->p;
}

pl_status pl_machine_prepare(pl_context *context, pl_arena *arena, const pl_gaussian *gaussian, pl_machine *machine) {
    const pl_layout *layout = &gaussian->layout;
    *machine = (pl_machine){.gaussian = gaussian,
                            .expected = pl_new_columns(arena, layout->n, gaussian->columns.count),
                            .traits = PL_NEW(arena, pl_column_traits, layout->p),
                            .row_energy = PL_NEW(arena, double, layout->n)};
    if (arena->failed)
        return pl_out_of_memory(context);
    pl_status status = pl_gaussian_expect(context, gaussian, machine->expected);
    for (size_t place = 0; status == PL_OK && place < layout->p; place++) {
        measure_column(machine, place);
        status = pl_progress(context, 1);
    }
    return status;
}

/* The mean square of the residuals of the columns that this one is linked to, drawn towards the whole row's. */
static double energy_nearby(const pl_machine *machine, size_t place, size_t row) {
    const pl_precision *precision = &machine->gaussian->sparse.precision;
    const pl_regression *regression = &precision->regression[place];
    const pl_link *child = precision->child + precision->first_child[place];
    size_t children = pl_smaller(PL_MOST_PARENTS, precision->first_child[place + 1] - precision->first_child[place]);
    double sum = machine->row_energy[row];
    for (size_t k = 0; k < regression->count + children; k++) {
        size_t other = k < children ? child[k].other : regression->parent[k - children].other;
        sum += pow(residual_at(machine, other, row) / machine->traits[other].residual_sd, 2);
    }
    return sum / (double)(1 + regression->count + children);
}

pl_knockoff_cell pl_machine_cell(const pl_machine *machine, size_t place, size_t row, double drawn, double *input) {
    const pl_column_traits *traits = &machine->traits[place];
    double x = (machine->gaussian->layout.column[place][row] - traits->mean) * traits->inverse_sd;
    double gaussian = (drawn - traits->mean) * traits->inverse_sd, residual = residual_at(machine, place, row);
    double noise = gaussian - (x - residual);
    input[0] = x;
    input[1] = x - residual;
    input[2] = residual / traits->residual_sd;
    input[3] = noise / traits->noise;
    input[4] = traits->residual_sd;
    input[5] = traits->noise;
    input[6] = 2 * (sqrt(machine->row_energy[row]) - 1);
    input[7] = sqrt(energy_nearby(machine, place, row)) - 1;
    return (pl_knockoff_cell){x, gaussian, {noise, traits->noise}};
}

typedef struct {
    const pl_machine *machine;
    double *const *knockoff;
} correcting;

static pl_status correct_range(const pl_range *range, const void *data) {
    enum { CASES = 128 };
    const correcting *job = data;
    const pl_layout *layout = &job->machine->gaussian->layout;
    double input[CASES][PL_NET_INPUTS], output[CASES][PL_NET_OUTPUTS];
    double *memory = PL_NEW(range->scratch, double, (CASES * PL_NET_MEMORY));
    pl_knockoff_cell cell[CASES];
    for (size_t place = range->first; memory && place < range->first + range->count; place++) {
        const pl_column_traits *traits = &job->machine->traits[place];
        double *knockoff = job->knockoff[layout->position[place]];
        for (size_t first = 0; first < layout->n; first += CASES) {
            size_t cases = pl_smaller(CASES, layout->n - first);
            for (size_t i = 0; i < cases; i++)
                cell[i] = pl_machine_cell(job->machine, place, first + i, knockoff[first + i], input[i]);
            pl_network_forward(&job->machine->network, cases, *input, memory, *output);
            for (size_t i = 0; i < cases; i++)
                knockoff[first + i] = traits->mean + pl_corrected(&cell[i], output[i]) / traits->inverse_sd;
        }
        if (pl_range_progress(range, place, layout->n) != PL_OK)
            return PL_CANCELLED;
    }
    return PL_OK;
}

pl_status pl_machine_correct(pl_context *context, const pl_machine *machine, double *const *knockoff) {
    return pl_for_ranges(context, machine->gaussian->layout.p, PL_RANGE_WIDTH, correct_range,
                         &(correcting){machine, knockoff});
}
