#include "base/products.h"

enum { GROUP = PL_PRODUCTS_AT_ONCE };

static void products_portable(size_t length, const int16_t *matrix, const int16_t *vector, size_t count,
                              const uint32_t *list, float *product) {
    for (size_t k = 0; k < count; k++) {
        const int16_t *column = matrix + length * list[k];
        int64_t sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < length; i++)
            sum += (int32_t)(column[i] * vector[i]);
        product[k] = (float)sum;
    }
}

#ifdef __x86_64__
#include <immintrin.h>

/* Adds up the lanes of each of eight vectors. */
__attribute__((target("avx2"), always_inline)) static inline void store_totals(const __m256 *sum, float *totals) {
    __m256 low = _mm256_hadd_ps(_mm256_hadd_ps(sum[0], sum[1]), _mm256_hadd_ps(sum[2], sum[3]));
    __m256 high = _mm256_hadd_ps(_mm256_hadd_ps(sum[4], sum[5]), _mm256_hadd_ps(sum[6], sum[7]));
    _mm256_storeu_ps(totals, _mm256_permute2f128_ps(low, high, 0x20) + _mm256_permute2f128_ps(low, high, 0x31));
}

__attribute__((target("avx2"))) static void products_avx2(size_t length, const int16_t *matrix, const int16_t *vector,
                                                          size_t count, const uint32_t *list, float *product) {
    for (size_t k = 0; k < count; k += GROUP) {
        __m256 sum[GROUP] = {0};
        for (size_t i = 0; i < length; i += 16) {
            __m256i piece = _mm256_loadu_si256((const __m256i *)(vector + i));
#pragma GCC unroll 8
            for (size_t c = 0; c < GROUP; c++) {
                __m256i column = _mm256_loadu_si256((const __m256i *)(matrix + length * list[k + c] + i));
                sum[c] += _mm256_cvtepi32_ps(_mm256_madd_epi16(piece, column));
            }
        }
        store_totals(sum, product + k);
    }
}

__attribute__((target("avx512bw,avx512dq"))) static void products_avx512(size_t length, const int16_t *matrix,
                                                                         const int16_t *vector, size_t count,
                                                                         const uint32_t *list, float *product) {
    for (size_t k = 0; k < count; k += GROUP) {
        __m512 sum[GROUP];
        __m256 half[GROUP];
        const int16_t *column[GROUP];
#pragma GCC unroll 8
        for (size_t c = 0; c < GROUP; c++) {
            column[c] = matrix + length * list[k + c];
            sum[c] = _mm512_setzero_ps();
        }
        for (size_t i = 0; i < length; i += 32) {
            __m512i piece = _mm512_loadu_si512(vector + i);
#pragma GCC unroll 8
            for (size_t c = 0; c < GROUP; c++)
                sum[c] += _mm512_cvtepi32_ps(_mm512_madd_epi16(piece, _mm512_loadu_si512(column[c] + i)));
        }
#pragma GCC unroll 8
        for (size_t c = 0; c < GROUP; c++)
            half[c] = _mm512_castps512_ps256(sum[c]) + _mm512_extractf32x8_ps(sum[c], 1);
        store_totals(half, product + k);
    }
}
#endif

pl_products *pl_products_version(size_t rank) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && rank-- == 0)
        return products_avx512;
    if (__builtin_cpu_supports("avx2") && rank-- == 0)
        return products_avx2;
#endif
    return rank == 0 ? products_portable : NULL;
}
