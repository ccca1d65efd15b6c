/* A law is a distribution on the whole line. A file laws/NAME.c defines `const pl_law pl_law_NAME`. */
#ifndef PLATEAU_LAW_H
#define PLATEAU_LAW_H

#include "base/simd.h"
#include "plateau/model.h"

/* A logarithm at each u, with its first two derivatives in u. */
typedef struct {
    double *value, *first, *second;
} pl_log_terms;

/* Fills n terms, which must be finite for any u within a million of zero. */
typedef void pl_log_function(size_t n, const double *u, const double *parameter, pl_log_terms terms);

typedef struct pl_law {
    pl_log_function *density, *survival;
    double sd; /* roughly, for starting values */
    size_t parameters;
    struct {
        const char *name;
        double limit; /* of its size; the functions must hold a little beyond */
    } parameter[PL_MOST_LAW_PARAMETERS];
    /* A law with parameters is searched from the maxima of two simpler ones, whose own parameters come first in its
     * list. It equals or resembles each where the rest have these values. Paths start from the first. */
    struct {
        const struct pl_law *law;
        double parameter[PL_MOST_LAW_PARAMETERS];
    } simpler[2];
    /* Only if the survival is costly, to have it tabulated: how many times its shape changes in a unit of u. */
    double (*steepness)(const double *parameter);
} pl_law;

#define PIECE(name) extern const pl_law pl_law_##name;
#include "law.inc"
#undef PIECE

/* Keeps exp and its square finite. The likelihood there is far below any that a fit accepts. */
#define PL_LARGEST_EXPONENT 300.0

/* Turns the i-th terms of the log density into those of the log survival, given its value. */
PL_INLINE void pl_survival_from_density(pl_log_terms terms, size_t i, double log_survival) {
    /* Far in the tail the two logarithms cancel, and the hazard is the density's own rate of decay. */
    bool far = log_survival < -1e6;
    double log_hazard = terms.value[i] - log_survival, near = exp(pl_clamp(log_hazard, 700));
    double hazard = far ? -terms.first[i] : near;
    terms.second[i] = far ? terms.second[i] : -hazard * (terms.first[i] + hazard);
    terms.first[i] = -hazard;
    terms.value[i] = log_survival;
}

#endif
