#include "penalized/active.h"

#include "penalized/kernels.h"

#include <math.h>
#include <string.h>

/* Added to the Hessian's diagonal, so that collinear columns share their effect. */
#define RIDGE 1e-10

bool pl_active_open(pl_active *active, const pl_penalized_job *job, pl_terms *terms, pl_profile *profile) {
    pl_arena *arena = terms->arena;
    size_t most = pl_whole_lines(terms->part[PL_INCIDENCE].count + terms->part[PL_LATENCY].count + 1);
    *active = (pl_active){.job = job,
                          .terms = terms,
                          .profile = profile,
                          .softness = 1 / sqrt((double)terms->n),
                          .term = PL_NEW(arena, pl_term *, most),
                          .sign = PL_NEW(arena, double, most),
                          .gradient = PL_NEW(arena, double, most),
                          .columns = PL_NEW(arena, const double *, most),
                          .numbers = PL_NEW(arena, double, most)};
    for (size_t r = 0; r < PL_ROWS_AT_ONCE; r++)
        active->curved[r] = pl_predictors_new(arena, terms->n);
    return !arena->failed && pl_inverse_reserve(&active->inverse, arena, 1);
}

bool pl_active_add(pl_active *active, pl_term *term, double sign) {
    if (!pl_terms_load(active->terms, term) ||
        !pl_inverse_reserve(&active->inverse, active->terms->arena, active->count + 1))
        return false;
    term->active = true;
    active->term[active->count] = term;
    active->sign[active->count++] = sign;
    return true;
}

void pl_active_remove(pl_active *active, size_t place) {
    size_t last = --active->count;
    active->term[place]->active = false;
    active->term[place] = active->term[last];
    active->sign[place] = active->sign[last];
    active->gradient[place] = active->gradient[last];
    active->gradient[last] = 0;
    pl_inverse_remove(&active->inverse, place);
}

/* Lists the incidence columns from the front of the scratch space, and the latency ones from `count` backwards.
 * Returns the number of the first kind. */
static size_t split_by_part(pl_active *active, size_t count, pl_term *const *terms, const double *numbers) {
    size_t front = 0, back = count;
    for (size_t j = 0; j < count; j++) {
        bool incidence = terms[j]->part == PL_INCIDENCE;
        back -= !incidence;
        size_t place = incidence ? front : back;
        front += incidence;
        active->columns[place] = terms[j]->x;
        if (numbers)
            active->numbers[place] = numbers[j];
    }
    return front;
}

void pl_active_project(pl_active *active, size_t count, pl_term *const *terms, pl_predictors vectors,
                       double *products) {
    size_t n = active->terms->n, split = split_by_part(active, count, terms, NULL);
    pl_dots(n, split, active->columns, vectors.part[PL_INCIDENCE], active->numbers);
    pl_dots(n, count - split, active->columns + split, vectors.part[PL_LATENCY], active->numbers + split);
    double scale = 1 / (double)n;
    for (size_t j = 0, front = 0, back = count; j < count; j++) {
        bool incidence = terms[j]->part == PL_INCIDENCE;
        back -= !incidence;
        products[j] = scale * active->numbers[incidence ? front : back];
        front += incidence;
    }
}

void pl_active_predict(pl_active *active, const double *values, bool held_out, pl_predictors predictors) {
    size_t length = pl_whole_lines(held_out ? active->terms->held : active->terms->n);
    size_t split = split_by_part(active, active->count, active->term, values);
    for (size_t j = 0; held_out && j < active->count; j++)
        active->columns[j] += pl_padded(active->terms->n);
    for (int part = 0; part < PL_PARTS; part++)
        memset(predictors.part[part], 0, length * sizeof(double));
    pl_add_columns(length, split, active->columns, active->numbers, predictors.part[PL_INCIDENCE]);
    pl_add_columns(length, active->count - split, active->columns + split, active->numbers + split,
                   predictors.part[PL_LATENCY]);
}

pl_taylor pl_active_couple(const pl_active *active, const pl_term *term, double sign, pl_taylor at) {
    if (term == &active->terms->intercept || term->column < active->terms->part[term->part].forced)
        return at;
    const pl_term *partner = pl_terms_partner(active->terms, term);
    double strength = active->job->sign_penalty, side = sign != 0 ? sign : copysign(1, term->value);
    pl_taylor pair = pl_disagreement_at(term->value, side, partner->value, active->softness);
    return (pl_taylor){at.value + strength * pair.value * (partner->active ? 0.5 : 1), at.slope + strength * pair.slope,
                       at.curvature + strength * pair.curvature};
}

/* Fills the next few rows of the likelihood's Hessian, up to the diagonal, and returns how many. Taking several at once
 * reads each column less often. */
static size_t fill_hessian(pl_active *active, size_t first) {
    size_t count = pl_smaller(active->count - first, PL_ROWS_AT_ONCE);
    const double *curved[PL_PARTS][PL_ROWS_AT_ONCE];
    for (size_t r = 0; r < count; r++) {
        const pl_term *term = active->term[first + r];
        pl_profile_curve(active->profile, term->part, term->x, active->curved[r]);
        for (int part = 0; part < PL_PARTS; part++)
            curved[part][r] = active->curved[r].part[part];
    }
    double scale = 1 / (double)active->terms->n, products[PL_ROWS_AT_ONCE];
    for (size_t j = 0; j < first + count; j++) {
        pl_dots(active->terms->n, count, curved[active->term[j]->part], active->term[j]->x, products);
        for (size_t r = 0; r < count; r++)
            active->inverse.hessian[first + r][j] = scale * products[r];
    }
    return count;
}

void pl_active_border(pl_active *active) {
    for (size_t place = active->inverse.size, filled = place; place < active->count; place++) {
        if (place == filled)
            filled += fill_hessian(active, place);
        double *row = active->inverse.hessian[place];
        double own =
            row[place] + fmax(pl_active_penalty(active, active->term[place], active->sign[place]).curvature, 0);
        memset(row + place, 0, (pl_whole_lines(place + 1) - place) * sizeof *row);
        pl_inverse_append(&active->inverse, row, own);
    }
}

/* Tries the penalty's curvature as it is, then without its concave parts. */
static bool invert(pl_active *active, double ridge) {
    double *extra = active->numbers;
    bool concave = false;
    for (size_t j = 0; j < active->count; j++) {
        extra[j] = ridge + pl_active_penalty(active, active->term[j], active->sign[j]).curvature;
        concave |= extra[j] < 0;
    }
    if (pl_inverse_renew(&active->inverse, active->count, extra))
        return true;
    for (size_t j = 0; j < active->count; j++)
        extra[j] = fmax(extra[j], ridge);
    return concave && pl_inverse_renew(&active->inverse, active->count, extra);
}

pl_status pl_active_renew(pl_active *active, pl_context *context, double done) {
    static const struct { double share, ridge; } ATTEMPTS[] = {{1, RIDGE}, {0.8, RIDGE}, {0, RIDGE}, {0, 1e-3}};
    pl_likelihood *likelihood = active->profile->likelihood;
    for (size_t k = 0; k < sizeof ATTEMPTS / sizeof *ATTEMPTS; k++) {
        if (!likelihood->call->inform(likelihood, ATTEMPTS[k].share))
            continue;
        for (size_t j = 0; j < active->count; j += fill_hessian(active, j))
            if (j * active->terms->n > PL_POLL_CELLS && pl_progress(context, done) != PL_OK)
                return PL_CANCELLED;
        if (invert(active, ATTEMPTS[k].ridge))
            return PL_OK;
    }
    return pl_fail(context, PL_NUMERICAL, "the fit has lost all precision; look for extreme covariate values or times");
}
