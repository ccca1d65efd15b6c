/* Limited-memory BFGS. The principal components are orthogonal, so the curvature is close to its diagonal, and with
 * that as the first guess a few dozen steps suffice. */
#include "learn/latent.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MEMORY = 12, MOST_STEPS = 1000, MOST_HALVINGS = 40, STEPS_A_CURVE = 25 };

/* In log-likelihood. */
static const double SMALL_GAIN = 1e-7;

struct pl_climb {
    double *gradient, *direction, *trial, *trial_gradient;
    double *moved[MEMORY], *bent[MEMORY]; /* each step, and the fall in the gradient over it */
    double product[MEMORY];
    size_t steps; /* that were remembered */
};

struct pl_climb *pl_climb_new(pl_arena *arena, size_t size) {
    struct pl_climb *climb = PL_NEW(arena, struct pl_climb, 1);
    double *next = PL_NEW(arena, double, (4 + 2 * MEMORY) * size);
    if (arena->failed)
        return NULL;
    *climb = (struct pl_climb){
        .gradient = next, .direction = next + size, .trial = next + 2 * size, .trial_gradient = next + 3 * size};
    for (size_t m = 0; m < MEMORY; m++) {
        climb->moved[m] = next + (4 + 2 * m) * size;
        climb->bent[m] = climb->moved[m] + size;
    }
    return climb;
}

/* Returns the slope along the direction. */
static double choose_direction(const pl_latent *model) {
    struct pl_climb *c = model->climb;
    int size = (int)model->size;
    size_t oldest = c->steps > MEMORY ? c->steps - MEMORY : 0;
    double share[MEMORY] = {0};
    memcpy(c->direction, c->gradient, model->size * sizeof *c->direction);
    for (size_t step = c->steps; step-- > oldest;) {
        size_t m = step % MEMORY;
        share[m] = cblas_ddot(size, c->moved[m], 1, c->direction, 1) / c->product[m];
        cblas_daxpy(size, -share[m], c->bent[m], 1, c->direction, 1);
    }
    for (size_t j = 0; j < model->size; j++)
        c->direction[j] /= 1 + model->information[j];
    for (size_t step = oldest; step < c->steps; step++) {
        size_t m = step % MEMORY;
        double excess = cblas_ddot(size, c->bent[m], 1, c->direction, 1) / c->product[m];
        cblas_daxpy(size, share[m] - excess, c->moved[m], 1, c->direction, 1);
    }
    return cblas_ddot(size, c->gradient, 1, c->direction, 1);
}

/* The likelihood is not concave everywhere. A step over which it was not clears the memory. */
static void take_trial(pl_latent *model) {
    struct pl_climb *c = model->climb;
    size_t m = c->steps % MEMORY;
    for (size_t j = 0; j < model->size; j++) {
        c->moved[m][j] = c->trial[j] - model->coordinate[j];
        c->bent[m][j] = c->gradient[j] - c->trial_gradient[j];
        model->coordinate[j] = c->trial[j];
        c->gradient[j] = c->trial_gradient[j];
    }
    c->product[m] = cblas_ddot((int)model->size, c->moved[m], 1, c->bent[m], 1);
    c->steps = c->product[m] > 0 ? c->steps + 1 : 0;
    pl_rows_accept(&model->rows);
}

/* Returns false if no step along the direction is uphill. */
static bool search_line(pl_latent *model, double slope, double *value) {
    struct pl_climb *c = model->climb;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings);
        for (size_t j = 0; j < model->size; j++)
            c->trial[j] = model->coordinate[j] + length * c->direction[j];
        double reached = pl_latent_evaluate(model, c->trial, c->trial_gradient);
        if (reached >= *value + 1e-4 * length * slope) {
            *value = reached;
            take_trial(model);
            return true;
        }
    }
    pl_latent_evaluate(model, model->coordinate, c->gradient);
    return false;
}

pl_status pl_latent_climb(pl_context *context, pl_latent *model) {
    double value = pl_latent_evaluate(model, model->coordinate, model->climb->gradient);
    if (!isfinite(value))
        return pl_fail(context, PL_NUMERICAL, "the likelihood has no maximum; check that the event times vary");
    pl_rows_accept(&model->rows);
    model->climb->steps = 0;
    pl_status status = PL_OK;
    for (int step = 0; step < MOST_STEPS && status == PL_OK; step++) {
        if (step % STEPS_A_CURVE == 0)
            pl_latent_curve(model);
        double slope = choose_direction(model);
        if (slope < 2 * SMALL_GAIN || !search_line(model, slope, &value))
            break;
        status = pl_progress(context, 0);
    }
    pl_latent_curve(model);
    return status;
}
