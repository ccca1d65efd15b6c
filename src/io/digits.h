/* The fast way to read a decimal number. It either rounds correctly or declines. */
#ifndef PLATEAU_DIGITS_H
#define PLATEAU_DIGITS_H

#include "base/simd.h"

#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* How many bytes from a number's start may be looked at, and how many before its end. */
enum { DIGITS_REACH = 64, DIGITS_BEHIND = 16 };

PL_INLINE bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

/* Appends up to eight digits to the mantissa without a branch, and returns how many there were. */
PL_INLINE int append_digits(const char *text, uint64_t *mantissa) {
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, text, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    word ^= '0' * each;
    uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
    int count = others ? __builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    word = (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
    *mantissa = *mantissa * scale[count] + word;
    return count;
}

static const double TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                             1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Signs are unpredictable, so no branch. */
PL_INLINE double with_sign(double size, bool negative) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits |= (uint64_t)negative << 63;
    memcpy(&size, &bits, sizeof bits);
    return size;
}

/* mantissa x 10^exponent. When both factors are exact, one operation rounds once, and so correctly. */
PL_INLINE bool scale_exactly(uint64_t mantissa, int exponent, double *value) {
    if (exponent < -22 || exponent > 22)
        return false;
    if (mantissa <= UINT64_C(1) << DBL_MANT_DIG && FLT_EVAL_METHOD == 0) {
        double exact = (double)(int64_t)mantissa;
        *value = exponent <= 0 ? exact / TEN[-exponent] : exact * TEN[exponent];
        return true;
    }
#if LDBL_MANT_DIG == 64 && defined(__x86_64__)
    /* Rounding to 64 bits and then to 53 errs only if the first lands halfway between two doubles. */
    long double wide = exponent <= 0 ? (long double)mantissa / TEN[-exponent] : (long double)mantissa * TEN[exponent];
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    *value = (double)wide;
    return (bits & 0x7FF) != 0x400;
#else
    return false;
#endif
}

/* Reads a number such as -12.5 or 1.5e-07 from the start of the text. Returns where it ends, or NULL to decline.
 * *decimals is the count of digits after the mark, or -1 if there is an exponent. */
PL_INLINE const char *read_digits(const char *text, char mark, double *value, int *decimals) {
    bool negative = *text == '-';
    const char *start = text + negative;
    uint64_t mantissa = 0;
    int whole = append_digits(start, &mantissa), fraction = 0;
    if (whole == 8)
        whole += append_digits(start + 8, &mantissa);
    if (whole % 16 == 0 || ((*start == '0') & (whole > 1)))
        return NULL;
    const char *end = start + whole;
    if (*end == mark && mark) {
        int most = mantissa ? 19 - whole : 19;
        end++;
        fraction = append_digits(end, &mantissa);
        if (fraction == 8) {
            fraction += append_digits(end + 8, &mantissa);
            if (fraction == 16)
                fraction += append_digits(end + 16, &mantissa);
        }
        if (fraction > most)
            return NULL;
        end += fraction;
    }
    int exponent = 0;
    *decimals = fraction;
    if ((*end | 0x20) == 'e') {
        if ((end[1] != '-' && end[1] != '+') || !is_digit(end[2]) || !is_digit(end[3]))
            return NULL;
        exponent = (end[1] == '-' ? -1 : 1) * (10 * (end[2] - '0') + end[3] - '0');
        end += 4;
        *decimals = -1;
    }
    if (!scale_exactly(mantissa, exponent - fraction, value))
        return NULL;
    *value = with_sign(*value, negative);
    return end;
}

/* The same for a whole cell of up to 16 characters after its sign, all at once. The mark must not be 0. */
PL_INLINE bool read_short(const char *text, const char *end, char mark, double *value, int *decimals) {
#if defined(__SSE2__) && defined(__x86_64__)
    static const int8_t last_ones[2 * DIGITS_BEHIND] = {
        [DIGITS_BEHIND] = -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    bool negative = *text == '-';
    const char *start = text + negative;
    size_t length = (size_t)(end - start);
    if (length - 1 >= DIGITS_BEHIND)
        return false;
    __m128i bytes = _mm_loadu_si128((const __m128i *)(end - DIGITS_BEHIND));
    __m128i inside = _mm_loadu_si128((const __m128i *)(last_ones + length));
    __m128i digits = _mm_sub_epi8(bytes, _mm_set1_epi8('0')) & inside;
    unsigned others = (unsigned)_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x80 - 10)));
    unsigned marks = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark)) & inside);
    int after = __builtin_clz(marks << 16 | 0x8000); /* bytes after the mark, or all 16 */
    *decimals = after % 16;
    const char *second = start + 1; /* after a leading zero, only the mark or the end */
    if ((others ^ marks) | (marks & (marks - 1)) | (*start == mark) | ((*start == '0') & is_digit(*second)))
        return false;
    __m128i kept = _mm_loadu_si128((const __m128i *)(last_ones + after));
    digits = (digits & kept) | _mm_andnot_si128(kept, _mm_slli_si128(digits, 1)); /* closes the mark's gap */
    __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 * 256 + 1)), 8);
    __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t halves = (uint64_t)_mm_cvtsi128_si64(eights),
             mantissa = (uint32_t)halves * UINT64_C(100000000) + (halves >> 32);
    *value = with_sign((double)(int64_t)mantissa / TEN[*decimals], negative);
    return mantissa < UINT64_C(1) << DBL_MANT_DIG;
#else
    return read_digits(text, mark, value, decimals) == end;
#endif
}

#endif
