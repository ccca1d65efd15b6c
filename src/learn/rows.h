/* The likelihood as the learners see it: a function of each row's two predictors, in the problem's order of rows. */
#ifndef PLATEAU_LEARN_ROWS_H
#define PLATEAU_LEARN_ROWS_H

#include "plateau/learn.h"
#include "solve/profile.h"

/* A symmetric matrix over the two parts. */
typedef struct {
    double incidence, between, latency;
} pl_pair;

typedef struct {
    size_t n, patients;
    size_t *first, *siblings;    /* of each row: its patient's first row, and count of rows; NULL with one row each */
    double *predictor[PL_PARTS]; /* the caller's to set */
    double *residual[PL_PARTS];  /* the derivatives at the last evaluation */
    pl_profile *profile;
} pl_rows;

pl_status pl_rows_open(pl_context *context, pl_arena *arena, const pl_learning *job, pl_rows *rows);

/* The log-likelihood at its best baseline, or -infinity. */
double pl_rows_evaluate(pl_rows *rows);

/* Later evaluations search for the baseline from that of the last one. */
void pl_rows_accept(pl_rows *rows);

/* Each row's observed information at the last evaluation. A censored row's can be indefinite. A patient's rows share
 * theirs equally, since much of it cancels between them. */
void pl_rows_curvature(const pl_rows *rows, pl_pair *curvature);

/* Sets the fit's baseline from the last evaluation. Check the arena afterwards. */
void pl_rows_report(const pl_rows *rows, pl_arena *arena, pl_offset_fit *fit);

#endif
