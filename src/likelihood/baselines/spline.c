/* u is a natural cubic spline in log time (Royston and Parmar 2002), reported in their basis. That one is nearly
 * collinear, so theta is the line through the boundary knots and then the height above it at each inner knot. */
#include "likelihood/baseline.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

static double log_knot(const pl_clock *clock, size_t k) {
    return log(clock->model.knot[k]);
}

static double x_of_knot(const pl_clock *clock, size_t k) {
    return (log_knot(clock, k) - clock->centre) / clock->spread;
}

/* The reported basis at the log time y, and its derivative in y. */
static void truncated_powers(const pl_clock *clock, double y, pl_basis *out) {
    size_t last = clock->linear - 1;
    double low = log_knot(clock, 0), high = log_knot(clock, last), first = fmax(y - low, 0), final = fmax(y - high, 0);
    *out = (pl_basis){{1, y}, {0, 1}};
    for (size_t k = 1; k < last; k++) {
        double knot = log_knot(clock, k), share = (high - knot) / (high - low), own = fmax(y - knot, 0);
        out->column[k + 1] = own * own * own - share * first * first * first - (1 - share) * final * final * final;
        out->slope[k + 1] = 3 * (own * own - share * first * first - (1 - share) * final * final);
    }
}

/* Row k of `inverse` holds the reported coefficients of the spline that is 1 at knot k and 0 at the others. */
static void prepare(pl_clock *clock, double log_last_event) {
    (void)log_last_event;
    lapack_int size = (lapack_int)clock->linear, pivot[PL_MOST_KNOTS];
    double at_knots[PL_MOST_KNOTS * PL_MOST_KNOTS];
    for (lapack_int k = 0; k < size; k++) {
        pl_basis powers;
        truncated_powers(clock, log_knot(clock, (size_t)k), &powers);
        for (lapack_int j = 0; j < size; j++) {
            at_knots[j * size + k] = powers.column[j];
            clock->inverse[k * size + j] = j == k;
        }
    }
    LAPACKE_dgesv_work(LAPACK_COL_MAJOR, size, size, at_knots, size, pivot, clock->inverse, size);
}

static double product(size_t size, const double *a, const double *b) {
    double sum = 0;
    for (size_t j = 0; j < size; j++)
        sum += a[j] * b[j];
    return sum;
}

static void basis(const pl_clock *clock, const double *theta, double x, pl_basis *out) {
    (void)theta;
    size_t size = clock->linear;
    pl_basis powers;
    truncated_powers(clock, clock->centre + clock->spread * x, &powers);
    *out = (pl_basis){{1, x}, {0, 1}};
    for (size_t k = 1; k + 1 < size; k++) {
        out->column[k + 1] = product(size, clock->inverse + k * size, powers.column);
        out->slope[k + 1] = product(size, clock->inverse + k * size, powers.slope) * clock->spread;
    }
}

static void report(const pl_clock *clock, const double *theta, double *numbers) {
    size_t size = clock->linear;
    memset(numbers, 0, size * sizeof *numbers);
    numbers[1] = theta[1] / clock->spread;
    numbers[0] = theta[0] - numbers[1] * clock->centre;
    for (size_t k = 1; k + 1 < size; k++)
        for (size_t j = 0; j < size; j++)
            numbers[j] += theta[k + 1] * clock->inverse[k * size + j];
}

static void adopt(const pl_clock *clock, const double *numbers, double *theta) {
    size_t last = clock->linear - 1;
    double height[PL_MOST_KNOTS] = {0};
    for (size_t k = 0; k <= last; k++) {
        pl_basis powers;
        truncated_powers(clock, log_knot(clock, k), &powers);
        height[k] = product(clock->linear, numbers, powers.column);
    }
    theta[1] = (height[last] - height[0]) / (x_of_knot(clock, last) - x_of_knot(clock, 0));
    theta[0] = height[0] - theta[1] * x_of_knot(clock, 0);
    for (size_t k = 1; k < last; k++)
        theta[k + 1] = height[k] - theta[0] - theta[1] * x_of_knot(clock, k);
}

static const char *const NAMES[PL_MOST_KNOTS] = {"gamma0", "gamma1", "gamma2", "gamma3", "gamma4",  "gamma5",
                                                 "gamma6", "gamma7", "gamma8", "gamma9", "gamma10", "gamma11"};
const pl_baseline pl_baseline_spline = {0, 0, NAMES, prepare, basis, report, adopt, NULL, true};
