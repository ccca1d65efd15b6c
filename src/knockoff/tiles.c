#include "knockoff/tiles.h"

#include <math.h>
#include <string.h>

static void tile_portable(const pl_tile *tile, uint64_t *hits) {
    for (size_t q = 0; q < PL_QUERIES; q++) {
        int32_t dot[PL_PANEL] = {0};
        for (size_t quad = 0; quad < tile->quads; quad++) {
            const int8_t *x = tile->query + q * tile->stride + quad * PL_QUAD;
            const uint8_t *y = tile->panel + quad * PL_PANEL * PL_QUAD;
#pragma omp simd
            for (size_t k = 0; k < PL_PANEL; k++)
                dot[k] += (int16_t)(x[0] * y[4 * k] + x[1] * y[4 * k + 1] + x[2] * y[4 * k + 2] + x[3] * y[4 * k + 3]);
        }
        hits[q] = 0;
        for (size_t k = 0; k < PL_PANEL; k++) {
            float size = fabsf((float)(dot[k] - PL_PANEL_BIAS * tile->sum[q])) * tile->weight[k];
            hits[q] |= (uint64_t)(size >= tile->limit[q]) << k;
        }
    }
}

#ifdef __x86_64__
#include <immintrin.h>

/* The accumulators stay in registers only if these loops are unrolled. */
#define EACH(index, count) _Pragma("GCC unroll 8") for (size_t index = 0; (index) < (count); (index)++)

static inline int32_t quad_of(const pl_tile *tile, size_t q, size_t quad) {
    int32_t values;
    memcpy(&values, tile->query + q * tile->stride + quad * PL_QUAD, sizeof values);
    return values;
}

/* With 7 bits a side, the 16-bit sums of maddubs cannot saturate. */
__attribute__((target("avx2"))) static void tile_avx2(const pl_tile *tile, uint64_t *hits) {
    memset(hits, 0, PL_QUERIES * sizeof *hits);
    for (size_t first = 0; first < PL_PANEL; first += 16) {
        __m256i dot[PL_QUERIES][2];
        EACH(q, PL_QUERIES) {
            dot[q][0] = dot[q][1] = _mm256_set1_epi32(-PL_PANEL_BIAS * tile->sum[q]);
        }
        for (size_t quad = 0; quad < tile->quads; quad++) {
            const __m256i *y = (const __m256i *)(tile->panel + (quad * PL_PANEL + first) * PL_QUAD);
            EACH(q, PL_QUERIES) {
                __m256i x = _mm256_set1_epi32(quad_of(tile, q, quad));
                EACH(v, 2) {
                    __m256i pairs = _mm256_maddubs_epi16(_mm256_loadu_si256(y + v), x);
                    dot[q][v] = _mm256_add_epi32(dot[q][v], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
        }
        EACH(q, PL_QUERIES) {
            EACH(v, 2) {
                __m256 size = _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_abs_epi32(dot[q][v])),
                                            _mm256_loadu_ps(tile->weight + first + 8 * v));
                int above = _mm256_movemask_ps(_mm256_cmp_ps(size, _mm256_set1_ps(tile->limit[q]), _CMP_GE_OQ));
                hits[q] |= (uint64_t)above << (first + 8 * v);
            }
        }
    }
}

__attribute__((target("avx512f,avx512vnni"))) static void tile_vnni(const pl_tile *tile, uint64_t *hits) {
    __m512i dot[PL_QUERIES][4];
    EACH(q, PL_QUERIES) {
        EACH(v, 4) {
            dot[q][v] = _mm512_set1_epi32(-PL_PANEL_BIAS * tile->sum[q]);
        }
    }
    for (size_t quad = 0; quad < tile->quads; quad++) {
        __m512i y[4];
        EACH(v, 4) {
            y[v] = _mm512_loadu_si512(tile->panel + (quad * PL_PANEL + 16 * v) * PL_QUAD);
        }
        EACH(q, PL_QUERIES) {
            __m512i x = _mm512_set1_epi32(quad_of(tile, q, quad));
            /* Given the intrinsic, gcc 12 copies every accumulator twice on each pass. */
            EACH(v, 4) {
                __asm__("vpdpbusd %2, %1, %0" : "+v"(dot[q][v]) : "v"(y[v]), "v"(x));
            }
        }
    }
    EACH(q, PL_QUERIES) {
        uint64_t found = 0;
        EACH(v, 4) {
            __m512 size =
                _mm512_mul_ps(_mm512_cvtepi32_ps(_mm512_abs_epi32(dot[q][v])), _mm512_loadu_ps(tile->weight + 16 * v));
            found |= (uint64_t)_mm512_cmp_ps_mask(size, _mm512_set1_ps(tile->limit[q]), _CMP_GE_OQ) << (16 * v);
        }
        hits[q] = found;
    }
}
#endif

size_t pl_tile_kernels(pl_tile_kernel *kernel[PL_MOST_TILE_KERNELS]) {
    size_t count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni"))
        kernel[count++] = tile_vnni;
    if (__builtin_cpu_supports("avx2"))
        kernel[count++] = tile_avx2;
#endif
    kernel[count++] = tile_portable;
    return count;
}
