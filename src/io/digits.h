/* The fast way to read a decimal number. It either rounds correctly or declines. */
#ifndef PLATEAU_DIGITS_H
#define PLATEAU_DIGITS_H

#include "base/simd.h"

#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* How many bytes from a number's start may be looked at. */
enum { DIGITS_REACH = 64 };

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

/* mantissa x 10^exponent. When both factors are exact, one operation rounds once, and so correctly. */
PL_INLINE bool scale_exactly(uint64_t mantissa, int exponent, double *value) {
    static const double ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (exponent < -22 || exponent > 22)
        return false;
    if (mantissa <= UINT64_C(1) << DBL_MANT_DIG && FLT_EVAL_METHOD == 0) {
        double exact = (double)(int64_t)mantissa;
        *value = exponent <= 0 ? exact / ten[-exponent] : exact * ten[exponent];
        return true;
    }
#if LDBL_MANT_DIG == 64 && defined(__x86_64__)
    /* Rounding to 64 bits and then to 53 errs only if the first lands halfway between two doubles. */
    long double wide = exponent <= 0 ? (long double)mantissa / ten[-exponent] : (long double)mantissa * ten[exponent];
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
    uint64_t bits; /* signs are unpredictable, so no branch */
    memcpy(&bits, value, sizeof bits);
    bits |= (uint64_t)negative << 63;
    memcpy(value, &bits, sizeof bits);
    return end;
}

#endif
