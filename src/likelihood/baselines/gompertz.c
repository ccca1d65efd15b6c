/* exp(u) = exp(log_rate + risk) * (exp(gamma * time) - 1) / gamma. Time is counted in units of the last event's. */
#include "likelihood/baseline.h"

#include <math.h>

static void prepare(pl_clock *clock, double log_last_event) {
    clock->centre = log_last_event;
    clock->spread = 1;
}

static void basis(const pl_clock *clock, const double *theta, double x, pl_basis *out) {
    (void)clock;
    double growth = theta[1] * exp(x), size = fmax(fabs(growth), 1e-100), share = -expm1(-size) / size;
    out->column[0] = 1;
    out->slope[0] = 0;
    out->column[1] = x + log(share) + fmax(growth, 0);
    out->slope[1] = exp(fmin(growth, 0)) / share;
}

static void report(const pl_clock *clock, const double *theta, double *numbers) {
    numbers[0] = theta[0] - clock->centre;
    numbers[1] = theta[1] / exp(clock->centre);
}

static void adopt(const pl_clock *clock, const double *numbers, double *theta) {
    theta[0] = numbers[0] + clock->centre;
    theta[1] = numbers[1] * exp(clock->centre);
}

static const char *const NAMES[] = {"log_rate", "gamma"};
const pl_baseline pl_baseline_gompertz = {1, 1, NAMES, prepare, basis, report, adopt, NULL, false};
