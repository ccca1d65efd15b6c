#include "knockoff/search/tiles.h"

#include <math.h>
#include <string.h>

static int32_t dot_portable(size_t count, const int8_t *a, const int8_t *b) {
    int32_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void tile_portable(const pl_tile *tile, pl_tile_result *result) {
    for (size_t q = 0; q < PL_QUERIES; q++) {
        int32_t dot[PL_PANEL] = {0};
        for (size_t quad = 0; quad < tile->quads; quad++) {
            const int8_t *x = tile->query + q * tile->stride + quad * PL_QUAD;
            const uint8_t *y = tile->panel + quad * PL_PANEL * PL_QUAD;
#pragma omp simd
            for (size_t k = 0; k < PL_PANEL; k++)
                dot[k] += (int16_t)(x[0] * y[4 * k] + x[1] * y[4 * k + 1] + x[2] * y[4 * k + 2] + x[3] * y[4 * k + 3]);
        }
        result->hits[q] = 0;
        for (size_t k = 0; k < PL_PANEL; k++) {
            float size = result->size[q][k] = fabsf((float)(dot[k] - PL_PANEL_BIAS * tile->sum[q])) * tile->weight[k];
            result->hits[q] |= (uint64_t)(size >= tile->limit[q]) << k;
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

__attribute__((target("avx2"))) static int32_t dot_avx2(size_t count, const int8_t *a, const int8_t *b) {
    __m256i sum = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += 32) {
        __m256i x = _mm256_loadu_si256((const __m256i *)(a + i)), y = _mm256_loadu_si256((const __m256i *)(b + i));
        __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x), _mm256_sign_epi8(y, x));
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    half = _mm_hadd_epi32(half, half);
    return _mm_cvtsi128_si32(_mm_hadd_epi32(half, half));
}

/* With 7 bits a side, the 16-bit sums of maddubs cannot saturate. */
__attribute__((target("avx2"))) static void tile_avx2(const pl_tile *tile, pl_tile_result *result) {
    memset(result->hits, 0, sizeof result->hits);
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
                _mm256_storeu_ps(result->size[q] + first + 8 * v, size);
                int above = _mm256_movemask_ps(_mm256_cmp_ps(size, _mm256_set1_ps(tile->limit[q]), _CMP_GE_OQ));
                result->hits[q] |= (uint64_t)above << (first + 8 * v);
            }
        }
    }
}

/* With its sign bit flipped, a byte is unsigned and 128 too large. */
__attribute__((target("avx512f,avx512vnni"))) static int32_t dot_vnni(size_t count, const int8_t *a, const int8_t *b) {
    __m512i bias = _mm512_set1_epi8(INT8_MIN), sum = _mm512_setzero_si512(), excess = sum;
    for (size_t i = 0; i < count; i += 64) {
        __m512i y = _mm512_loadu_si512(b + i);
        sum = _mm512_dpbusd_epi32(sum, _mm512_xor_si512(_mm512_loadu_si512(a + i), bias), y);
        excess = _mm512_dpbusd_epi32(excess, bias, y);
    }
    return _mm512_reduce_add_epi32(_mm512_sub_epi32(sum, excess));
}

__attribute__((target("avx512f,avx512vnni"))) static void tile_vnni(const pl_tile *tile, pl_tile_result *result) {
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
            _mm512_storeu_ps(result->size[q] + 16 * v, size);
            found |= (uint64_t)_mm512_cmp_ps_mask(size, _mm512_set1_ps(tile->limit[q]), _CMP_GE_OQ) << (16 * v);
        }
        result->hits[q] = found;
    }
}
#endif

size_t pl_tile_kernels(pl_tile_kernel kernel[PL_MOST_TILE_KERNELS]) {
    size_t count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni"))
        kernel[count++] = (pl_tile_kernel){tile_vnni, dot_vnni};
    if (__builtin_cpu_supports("avx2"))
        kernel[count++] = (pl_tile_kernel){tile_avx2, dot_avx2};
#endif
    kernel[count++] = (pl_tile_kernel){tile_portable, dot_portable};
    return count;
}
