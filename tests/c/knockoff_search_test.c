/* The neighbour search and what is built on it, against plain loops. */
#include "knockoff/gaussian/complexity.h"
#include "knockoff/gaussian/precision.h"
#include "knockoff/search/neighbours.h"
#include "knockoff/search/tiles.h"
#include "knockoff_data.h"

static pl_context context;
static pl_arena arena;

static pl_floats residuals_of(pl_knockoff_data data) {
    pl_layout layout = layout_of(&context, &arena, data);
    pl_floats matrix;
    CHECK(pl_layout_floats(&context, &arena, &layout, &matrix) == PL_OK);
    return matrix;
}

static double dot(size_t n, const float *a, const float *b) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void every_kernel_finds_the_same_hits(void) {
    enum { ROWS = 68 };
    uint8_t panel[ROWS / PL_QUAD][PL_PANEL][PL_QUAD];
    int8_t query[PL_QUERIES][ROWS];
    int32_t sum[PL_QUERIES] = {0}, product[PL_QUERIES][PL_PANEL] = {0};
    float weight[PL_PANEL], limit[PL_QUERIES] = {0, 1000, 4000, 9000, 63 * 63 * ROWS, INFINITY};
    pl_rng rng;
    pl_rng_open(&rng, 1, 0);
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t q = 0; q < PL_QUERIES; q++)
            sum[q] += query[q][i] = (int8_t)(q == 4 ? 63 : (int)(pl_random_bits(&rng) % 127) - 63);
        for (size_t k = 0; k < PL_PANEL; k++) {
            int value = k == 9 ? 63 : (int)(pl_random_bits(&rng) % 127) - 63;
            panel[i / PL_QUAD][k][i % PL_QUAD] = (uint8_t)(value + PL_PANEL_BIAS);
            weight[k] = k % 2 ? 1 : 0.5f;
            for (size_t q = 0; q < PL_QUERIES; q++)
                product[q][k] += value * query[q][i];
        }
    }
    pl_tile_kernel kernel[PL_MOST_TILE_KERNELS];
    for (size_t count = pl_tile_kernels(kernel); count-- > 0;) {
        pl_tile_result found;
        kernel[count].tile(&(pl_tile){ROWS / PL_QUAD, (uint8_t *)panel, weight, (int8_t *)query, ROWS, sum, limit},
                           &found);
        CHECK(found.hits[4] == 1 << 9);
        for (size_t q = 0; q < PL_QUERIES; q++)
            for (size_t k = 0; k < PL_PANEL; k++) {
                CHECK(found.size[q][k] == (float)abs(product[q][k]) * weight[k]);
                CHECK((found.hits[q] >> k & 1) == (found.size[q][k] >= limit[q]));
            }
        int32_t expected = 0;
        for (size_t i = 0; i < 64; i++)
            expected += query[0][i] * query[1][i];
        CHECK(kernel[count].dot(64, query[0], query[1]) == expected);
    }
}

/* Checks the lists, and that they hold every earlier column with at least this correlation. */
static void check_search(const pl_floats *matrix, size_t screened, double strong) {
    pl_neighbours *neighbours = PL_NEW(&arena, pl_neighbours, matrix->p);
    CHECK(neighbours && pl_find_neighbours(&context, matrix, screened, neighbours) == PL_OK);
    size_t found = 0;
    for (size_t j = 0; j < matrix->p; j++) {
        const pl_neighbours *list = &neighbours[j];
        for (size_t k = 0; k < j; k++) {
            double correlation = fabsf(pl_floats_dot(matrix, j, k)) / (double)(matrix->n - 1);
            size_t place = 0;
            while (place < list->count && list->index[place] != k)
                place++;
            CHECK(correlation < strong || place < list->count);
            found += correlation >= strong;
            if (place < list->count)
                CHECK_NEAR(correlation, list->strength[place], PL_STRENGTH_ERROR);
        }
        for (size_t place = 0; place < list->count; place++)
            CHECK(list->index[place] < j && (place == 0 || list->strength[place] <= list->strength[place - 1]));
    }
    CHECK(found > matrix->p / 2);
}

static void search_finds_the_correlated_columns(void) {
    pl_floats matrix = residuals_of(chained_columns(&arena, 301, 901, -0.7, 0));
    check_search(&matrix, matrix.n, 0.2);
    check_search(&matrix, 128, 0.45);
}

static void close_pairs_are_found_among_very_many_columns(void) {
    pl_layout layout = layout_of(&context, &arena, chained_columns(&arena, 100, 50100, 0.85, 0));
    pl_floats matrix;
    pl_neighbours *neighbours = PL_NEW(&arena, pl_neighbours, layout.p);
    size_t *place = PL_NEW(&arena, size_t, layout.p), close = 0, found = 0;
    CHECK(!arena.failed && pl_layout_floats(&context, &arena, &layout, &matrix) == PL_OK);
    CHECK(pl_find_close_neighbours(&context, &matrix, 0.6, neighbours) == PL_OK);
    for (size_t j = 0; j < layout.p; j++)
        place[layout.position[j]] = j;
    for (size_t j = 1; j < layout.p; j++) {
        size_t first = pl_smaller(place[j - 1], place[j]), second = place[j - 1] + place[j] - first;
        bool is_close = pl_floats_dot(&matrix, first, second) / 99 >= 0.75;
        close += is_close;
        for (size_t k = 0; is_close && k < neighbours[second].count; k++)
            found += neighbours[second].index[k] == first;
    }
    CHECK(close > matrix.p / 2 && found == close);
}

static void regressions_are_least_squares(void) {
    pl_floats matrix = residuals_of(chained_columns(&arena, 200, 100, 0.8, 0));
    pl_precision precision;
    pl_neighbours neighbours[100] = {0};
    CHECK(pl_find_neighbours(&context, &matrix, matrix.n, neighbours) == PL_OK);
    CHECK(pl_precision_fit(&context, &arena, &matrix, neighbours, 199, 2, &precision) == PL_OK);
    CHECK(precision.first_child[100] > 100);
    for (size_t j = 0; j < 100; j++) {
        const pl_regression *regression = &precision.regression[j];
        float left[200];
        for (size_t i = 0; i < 200; i++) {
            left[i] = pl_floats_column(&matrix, j)[i];
            for (size_t k = 0; k < regression->count; k++)
                left[i] -= regression->parent[k].slope * pl_floats_column(&matrix, regression->parent[k].other)[i];
        }
        for (size_t k = 0; k < regression->count; k++)
            CHECK_NEAR(0, dot(200, left, pl_floats_column(&matrix, regression->parent[k].other)) / 200, 1e-5);
        CHECK_NEAR(dot(200, left, left) / (199 - regression->count), regression->variance, 1e-5);
    }
}

static void factors_are_counted_apart_from_clusters(void) {
    for (size_t expected = 0; expected <= 3; expected += 3) {
        pl_floats matrix = residuals_of(chained_columns(&arena, 300, 400, 0.7, expected > 0 ? 0.8 : 0));
        pl_complexity chosen;
        CHECK(pl_choose_complexity(&context, &matrix, 299, &chosen) == PL_OK);
        CHECK(chosen.factors == expected && chosen.strictness == 2);
    }
}

/* Independent columns whose rows differ in spread have many chance correlations. */
static void links_need_more_evidence_when_rows_differ_in_spread(void) {
    pl_floats matrix = residuals_of(chained_columns(&arena, 300, 400, 0, 0));
    for (size_t j = 0; j < matrix.p; j++)
        for (size_t i = 0; i < matrix.n; i++)
            pl_floats_column(&matrix, j)[i] *= i % 4 == 0 ? 1.8f : 0.5f;
    pl_complexity chosen;
    CHECK(pl_choose_complexity(&context, &matrix, 299, &chosen) == PL_OK && chosen.strictness == 5);
}

int main(void) {
    pl_context_open(&context, 2);
    RUN(every_kernel_finds_the_same_hits);
    RUN(search_finds_the_correlated_columns);
    RUN(close_pairs_are_found_among_very_many_columns);
    RUN(regressions_are_least_squares);
    RUN(factors_are_counted_apart_from_clusters);
    RUN(links_need_more_evidence_when_rows_differ_in_spread);
    pl_arena_free(&arena);
    pl_context_close(&context);
}
