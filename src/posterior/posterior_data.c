#include "posterior/posterior_data.h"

#include "base/ranges.h"
#include "base/simd.h"

#include <cblas.h>

typedef struct {
    size_t n, padded;
    const size_t *order;
} row_layout;

/* Stores (x - centre) / unit. A unit of zero marks a constant column. */
PL_VECTORIZED static pl_packed_column pack(row_layout rows, const double *x, double centre, double unit,
                                           int16_t *storage) {
    size_t n = rows.n;
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++)
        largest = fabs(x[i] - centre) > largest ? fabs(x[i] - centre) : largest;
    if (!(unit > 0 && largest > 0 && isfinite(unit)))
        return (pl_packed_column){storage, 0};
    double steps = INT16_MAX / largest;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        double value = (x[rows.order[i]] - centre) * steps;
        storage[i] = (int16_t)(int32_t)(value + copysign(0.5, value));
    }
    return (pl_packed_column){storage, (float)(largest / unit / INT16_MAX)};
}

static row_layout layout_of(size_t n, const size_t *order) {
    return (row_layout){n, pl_round_up(n, ROW_BLOCK), order};
}

typedef struct {
    row_layout rows;
    pl_columns source;
    int16_t *storage;
    pl_packed_column *packed;
} packing;

static pl_status pack_range(const pl_range *range, const void *data) {
    const packing *job = data;
    for (size_t j = range->first; j < range->first + range->count; j++) {
        pl_moments moments = pl_column_moments(job->rows.n, job->source.column[j]);
        job->packed[j] =
            pack(job->rows, job->source.column[j], moments.mean, moments.sd, job->storage + j * job->rows.padded);
    }
    return PL_OK;
}

pl_status pl_pack_columns(pl_context *context, pl_arena *arena, size_t n, const size_t *order, pl_columns columns,
                          pl_packed_column *packed) {
    enum { COLUMNS_A_TASK = 2048 };
    row_layout rows = layout_of(n, order);
    packing job = {rows, columns, pl_alloc(arena, columns.count, rows.padded * sizeof(int16_t)), packed};
    if (!job.storage)
        return pl_out_of_memory(context);
    return pl_for_ranges(context, columns.count, COLUMNS_A_TASK, pack_range, &job);
}

/* Gram-Schmidt, because one-at-a-time moves crawl along correlated columns. Redundant columns are left out. */
static pl_status pack_forced(pl_context *context, pl_arena *arena, row_layout rows, pl_columns source,
                             packed_part *part) {
    size_t n = rows.n;
    double *basis = PL_NEW(arena, double, source.count *n);
    int16_t *storage = PL_NEW(arena, int16_t, source.count * rows.padded);
    part->forced = PL_NEW(arena, pl_packed_column, source.count);
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t j = 0; j < source.count; j++) {
        pl_moments moments = pl_column_moments(n, source.column[j]);
        if (moments.sd == 0)
            continue;
        size_t kept = part->forced_count;
        double *z = basis + kept * n;
        for (size_t i = 0; i < n; i++)
            z[i] = (source.column[j][i] - moments.mean) / moments.sd;
        for (size_t k = 0; k < kept; k++)
            cblas_daxpy((int)n, -cblas_ddot((int)n, z, 1, basis + k * n, 1) / (double)(n - 1), basis + k * n, 1, z, 1);
        double left = pl_column_moments(n, z).sd;
        if (left < 1e-7)
            continue;
        cblas_dscal((int)n, 1 / left, z, 1);
        part->forced[part->forced_count++] = pack(rows, z, 0, 1, storage + kept * rows.padded);
    }
    return PL_OK;
}

/* Chains start where the events alone would put a Weibull curve, with half of the censored counted as cured. */
static void choose_start(const pl_problem *problem, const double *log_time, bool exponential, packed_problem *packed) {
    static const double SD_OF_LOG_EXPONENTIAL = 1.2825;
    double squares = 0, exposure = 0, censored = (double)problem->outcome.n - packed->events;
    for (size_t i = 0; i < problem->outcome.n; i++)
        squares += problem->outcome.event[i] * log_time[i] * log_time[i];
    packed->start_shape = exponential ? 1 : SD_OF_LOG_EXPONENTIAL / fmax(sqrt(squares / packed->events), 1e-3);
    for (size_t i = 0; i < problem->outcome.n; i++)
        exposure += problem->outcome.event[i] * exp(fmin(packed->start_shape * log_time[i], 30));
    packed->start_intercept[PL_LATENCY] = log(packed->events / exposure);
    packed->start_intercept[PL_INCIDENCE] = log((packed->events + censored / 2) / (censored / 2 + 1));
}

static pl_status pack_outcome(pl_context *context, pl_arena *arena, const pl_problem *problem, row_layout rows,
                              bool exponential, packed_problem *packed) {
    size_t n = problem->outcome.n;
    packed->event = PL_NEW(arena, float, packed->rows);
    packed->censored = PL_NEW(arena, float, packed->rows);
    int16_t *ones = PL_NEW(arena, int16_t, packed->rows), *storage = PL_NEW(arena, int16_t, packed->rows);
    double *log_time = PL_NEW(arena, double, n), sum = 0;
    if (arena->failed)
        return pl_out_of_memory(context);
    for (size_t i = 0; i < n; i++) {
        ones[i] = 1;
        packed->event[i] = (float)problem->outcome.event[rows.order[i]];
        packed->censored[i] = 1 - packed->event[i];
        log_time[i] = log(problem->outcome.time[i]);
        packed->events += problem->outcome.event[i];
        sum += problem->outcome.event[i] * log_time[i];
    }
    if (packed->events == 0)
        return pl_fail(context, PL_BAD_INPUT, "there are no events");
    for (size_t i = 0; i < n; i++)
        log_time[i] -= sum / packed->events;
    packed->ones = (pl_packed_column){ones, 1};
    packed->log_time = pack(rows, log_time, 0, 1, storage);
    choose_start(problem, log_time, exponential, packed);
    return PL_OK;
}

pl_status pl_pack_problem(pl_context *context, pl_arena *arena, const pl_problem *problem,
                          const pl_posterior_settings *settings, packed_problem *packed) {
    row_layout rows = layout_of(problem->outcome.n, settings->order);
    *packed = (packed_problem){.rows = rows.padded};
    pl_status status = pack_outcome(context, arena, problem, rows, settings->exponential, packed);
    for (int k = 0; k < PL_PARTS && status == PL_OK; k++) {
        packed->part[k].genes = settings->candidates[k].count / settings->copies;
        packed->part[k].candidates = settings->candidates[k].column;
        status = pack_forced(context, arena, rows, problem->part[k].forced, &packed->part[k]);
    }
    return status;
}
