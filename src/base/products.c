#include "base/products.h"

enum { GROUP = PL_PRODUCTS_AT_ONCE };

static void products_portable(size_t length, const int16_t *matrix, const int16_t *vector, size_t count,
                              const uint32_t *list, int32_t *product) {
    for (size_t k = 0; k < count; k++) {
        const int16_t *column = matrix + length * list[k];
        int32_t sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < length; i++)
            sum += column[i] * vector[i];
        product[k] = sum;
    }
}

#ifdef __x86_64__
#include <immintrin.h>

/* Adds up the lanes of each of eight vectors. */
__attribute__((target("avx2"), always_inline)) static inline void store_totals(const __m256i *sum, int32_t *totals) {
    __m256i low = _mm256_hadd_epi32(_mm256_hadd_epi32(sum[0], sum[1]), _mm256_hadd_epi32(sum[2], sum[3]));
    __m256i high = _mm256_hadd_epi32(_mm256_hadd_epi32(sum[4], sum[5]), _mm256_hadd_epi32(sum[6], sum[7]));
    __m256i total =
        _mm256_add_epi32(_mm256_permute2x128_si256(low, high, 0x20), _mm256_permute2x128_si256(low, high, 0x31));
    _mm256_storeu_si256((__m256i *)totals, total);
}

__attribute__((target("avx2"))) static void products_avx2(size_t length, const int16_t *matrix, const int16_t *vector,
                                                          size_t count, const uint32_t *list, int32_t *product) {
    for (size_t k = 0; k < count; k += GROUP) {
        __m256i sum[GROUP] = {0};
        for (size_t i = 0; i < length; i += 16) {
            __m256i piece = _mm256_loadu_si256((const __m256i *)(vector + i));
#pragma GCC unroll 8
            for (size_t c = 0; c < GROUP; c++) {
                __m256i column = _mm256_loadu_si256((const __m256i *)(matrix + length * list[k + c] + i));
                sum[c] = _mm256_add_epi32(sum[c], _mm256_madd_epi16(piece, column));
            }
        }
        store_totals(sum, product + k);
    }
}

__attribute__((target("avx512bw"))) static void products_avx512(size_t length, const int16_t *matrix,
                                                                const int16_t *vector, size_t count,
                                                                const uint32_t *list, int32_t *product) {
    for (size_t k = 0; k < count; k += GROUP) {
        __m512i sum[GROUP];
        __m256i half[GROUP];
        const int16_t *column[GROUP];
#pragma GCC unroll 8
        for (size_t c = 0; c < GROUP; c++) {
            column[c] = matrix + length * list[k + c];
            sum[c] = _mm512_setzero_si512();
        }
        for (size_t i = 0; i < length; i += 32) {
            __m512i piece = _mm512_loadu_si512(vector + i);
#pragma GCC unroll 8
            for (size_t c = 0; c < GROUP; c++)
                sum[c] = _mm512_add_epi32(sum[c], _mm512_madd_epi16(piece, _mm512_loadu_si512(column[c] + i)));
        }
#pragma GCC unroll 8
        for (size_t c = 0; c < GROUP; c++)
            half[c] = _mm256_add_epi32(_mm512_castsi512_si256(sum[c]), _mm512_extracti64x4_epi64(sum[c], 1));
        store_totals(half, product + k);
    }
}
#endif

pl_products *pl_products_version(size_t rank) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && rank-- == 0)
        return products_avx512;
    if (__builtin_cpu_supports("avx2") && rank-- == 0)
        return products_avx2;
#endif
    return rank == 0 ? products_portable : NULL;
}
