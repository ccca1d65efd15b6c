#include "likelihood/table.h"

static const double KNOTS_A_BEND = 16;
static const double DEEPEST = -100; /* below this log survival, cancellation makes the derivatives too rough */

void pl_law_table_expect(pl_law_table *table, const pl_law *law, const double *parameter, size_t n, const double *u) {
    for (size_t k = 0; k < law->parameters; k++)
        if (table->parameter[k] != parameter[k]) {
            table->parameter[k] = parameter[k];
            table->asked = table->knots = 0;
        }
    table->asked += n;
    if (table->knots > 0)
        return;
    const double spacing = 1 / (KNOTS_A_BEND * hypot(1, law->steepness(parameter)));
    const double farthest = (PL_MOST_TABLE_KNOTS - 3) / 2.0 * spacing;
    double lowest = 0, highest = 0, place[PL_MOST_TABLE_KNOTS];
    for (size_t i = 0; i < n; i++) {
        lowest = u[i] < lowest && u[i] > -farthest ? u[i] : lowest;
        highest = u[i] > highest && u[i] < farthest ? u[i] : highest;
    }
    table->spacing = spacing;
    table->start = floor(lowest / spacing) * spacing;
    size_t knots = (size_t)((highest - table->start) / spacing) + 2;
    if (3 * knots > 2 * table->asked)
        return;
    for (size_t k = 0; k < knots; k++)
        place[k] = table->start + (double)k * spacing;
    law->survival(knots, place, parameter, (pl_log_terms){table->value, table->first, table->second});
    while (knots > 1 && table->value[knots - 1] < DEEPEST)
        knots--;
    table->knots = knots;
}

/* Hermite's quintic, which has the value and both derivatives of the knots on either side. */
void pl_law_table_read(const pl_law_table *table, const pl_law *law, size_t n, const double *u, pl_log_terms terms) {
    if (table->knots == 0) {
        law->survival(n, u, table->parameter, terms);
        return;
    }
    const double h = table->spacing, density = 1 / h;
    for (size_t i = 0; i < n; i++) {
        double place = (u[i] - table->start) * density;
        if (!(place >= 0 && place < (double)table->knots - 1)) {
            law->survival(1, u + i, table->parameter,
                          (pl_log_terms){terms.value + i, terms.first + i, terms.second + i});
            continue;
        }
        size_t k = (size_t)place;
        double t = place - (double)k, c1 = h * table->first[k], c2 = h * h * table->second[k] / 2;
        double value = table->value[k + 1] - table->value[k] - c1 - c2; /* what the first three terms leave */
        double first = h * table->first[k + 1] - c1 - 2 * c2, second = h * h * table->second[k + 1] / 2 - c2;
        double c3 = 10 * value - 4 * first + second, c4 = 7 * first - 15 * value - 2 * second;
        double c5 = 6 * value - 3 * first + second;
        terms.value[i] = table->value[k] + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5))));
        terms.first[i] = (c1 + t * (2 * c2 + t * (3 * c3 + t * (4 * c4 + t * 5 * c5)))) * density;
        terms.second[i] = (2 * c2 + t * (6 * c3 + t * (12 * c4 + t * 20 * c5))) * density * density;
    }
}
