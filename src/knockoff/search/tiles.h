/* The inner loop of the neighbour search: dot products of 7-bit columns, a few against a panel of 64. */
#ifndef PLATEAU_KNOCKOFF_TILES_H
#define PLATEAU_KNOCKOFF_TILES_H

#include <stddef.h>
#include <stdint.h>

enum {
    PL_PANEL = 64,
    PL_QUERIES = 6,
    PL_QUAD = 4,        /* rows that one instruction multiplies and adds */
    PL_PANEL_BIAS = 64, /* the instructions want one side unsigned */
};

typedef struct {
    size_t quads;
    const uint8_t *panel; /* [quad][column][row within the quad], each value plus PL_PANEL_BIAS */
    const float *weight;  /* of each of the panel's columns */
    const int8_t *query;  /* PL_QUERIES columns, with values from -63 to 63 */
    size_t stride;        /* between the queries */
    const int32_t *sum;   /* of each query's first 4 * quads values */
    const float *limit;   /* for each query */
} pl_tile;

typedef struct {
    uint64_t hits[PL_QUERIES];        /* bit k is set if size[q][k] reaches limit[q] */
    float size[PL_QUERIES][PL_PANEL]; /* |query q . column k| * weight[k] */
} pl_tile_result;

/* Every kernel gives the same answers. */
typedef struct {
    void (*tile)(const pl_tile *tile, pl_tile_result *result);
    int32_t (*dot)(size_t count, const int8_t *a, const int8_t *b); /* count is a multiple of 64 */
} pl_tile_kernel;

enum { PL_MOST_TILE_KERNELS = 3 };

/* Lists the kernels that this processor can run, fastest first, and returns their number. */
size_t pl_tile_kernels(pl_tile_kernel kernel[PL_MOST_TILE_KERNELS]);

#endif
