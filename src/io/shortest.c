/* A number's shortest digits. Between about 1e-11 and 2^53, exact 128-bit arithmetic finds them; printf does the rest.
 */
#include "plateau/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum { MOST_FIVES = 27, DIGITS = 17 };

static const uint64_t ZEROS = 0x3030303030303030;

/* The digits of a number below 10^8, one a byte, the first in the lowest. */
static uint64_t eight_digits(uint64_t number) {
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

static void store_digits(char *text, uint64_t digits) {
    digits |= ZEROS;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(text, &digits, sizeof digits);
}

static char *write_count(char *text, uint64_t count) {
    uint64_t digits = eight_digits(count);
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    store_digits(text, digits >> 8 * zeros);
    return text + 8 - zeros;
}

/* Scales the size by 10^decimals, so that the numbers which round to it span 1 to 10 units. That span holds at most one
 * multiple of ten, which is the shortest; failing that, the nearest whole number is. Returns 0 to decline. */
static uint64_t scaled_digits(double size, int *decimals) {
    static const uint64_t five[MOST_FIVES + 1] = {1,
                                                  5,
                                                  25,
                                                  125,
                                                  625,
                                                  3125,
                                                  15625,
                                                  78125,
                                                  390625,
                                                  1953125,
                                                  9765625,
                                                  48828125,
                                                  244140625,
                                                  1220703125,
                                                  6103515625,
                                                  30517578125,
                                                  152587890625,
                                                  762939453125,
                                                  3814697265625,
                                                  19073486328125,
                                                  95367431640625,
                                                  476837158203125,
                                                  2384185791015625,
                                                  11920928955078125,
                                                  59604644775390625,
                                                  298023223876953125,
                                                  1490116119384765625,
                                                  7450580596923828125};
    const uint64_t leading = UINT64_C(1) << 52;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    int halvings = 1075 - (int)(bits >> 52);
    if (halvings < 1 || (*decimals = (halvings * 78913 >> 18) + 1) > MOST_FIVES) /* 78913 / 2^18 is log10(2) */
        return 0;
    uint64_t mantissa = bits % leading + leading, step = five[*decimals];
    int shift = halvings - *decimals + 2;
    wide middle = (wide)(4 * mantissa) * step;
    wide upper = middle + 2 * (wide)step, lower = middle - (mantissa == leading ? step : 2 * step);
    uint64_t floor = (uint64_t)(lower >> shift), tens = (uint64_t)((upper - 1) >> shift) / 10 * 10;
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + 1) / 2;
    return tens > floor ? tens : nearest > floor ? nearest : 0;
}

/* Writes 16 or 17 digits over 10^decimals, without the zeros at their end. Copies are of fixed size, for speed. */
static char *write_scaled(char *text, uint64_t number, int decimals) {
    const uint64_t e8 = 100000000, e16 = e8 * e8;
    bool is_short = number < e16;
    number *= is_short ? 10 : 1;
    int whole = DIGITS - decimals - is_short;
    uint64_t middle = eight_digits(number / e8 % e8), last = eight_digits(number % e8);
    int count = last ? DIGITS - __builtin_clzll(last) / 8 : middle ? DIGITS - 8 - __builtin_clzll(middle) / 8 : 1;
    char digits[2 * DIGITS] = {(char)('0' + number / e16)};
    store_digits(digits + 1, middle);
    store_digits(digits + 9, last);
    if (whole <= 0 && whole > -4) {
        memset(text, '0', 8);
        text[1] = '.';
        memcpy(text + 2 - whole, digits, DIGITS);
        return text + 2 - whole + count;
    }
    int before = whole > 0 ? whole : 1;
    memcpy(text, digits, DIGITS);
    memcpy(text + before + 1, digits + before, DIGITS - 1);
    text[before] = '.';
    text += count > before ? count + 1 : before;
    return whole > 0 ? text : text + sprintf(text, "e-%02d", 1 - whole);
}

/* Replaces the locale's decimal mark, which may be several bytes, with a point. */
static size_t restore_point(char *text) {
    size_t before = strspn(text, "-0123456789"), mark = strcspn(text + before, "0123456789e");
    if (mark > 0) {
        text[before] = '.';
        memmove(text + before + 1, text + before + mark, strlen(text + before + mark) + 1);
    }
    return strlen(text);
}

static size_t write_by_trial(double value, char text[PL_DECIMAL_SIZE]) {
    if (isinf(value))
        return (size_t)snprintf(text, PL_DECIMAL_SIZE, value > 0 ? "Inf" : "-Inf");
    for (int digits = 15;; digits++) {
        if (fabs(value) >= 0x1p53) /* without an exponent it would read as an identifier */
            snprintf(text, PL_DECIMAL_SIZE, "%.*e", digits - 1, value);
        else
            snprintf(text, PL_DECIMAL_SIZE, "%.*g", digits, value);
        size_t length = restore_point(text);
        double again;
        if (digits == DIGITS || (pl_decimal_read(text, length, '.', &again) && again == value))
            return length;
    }
}

size_t pl_decimal_write(double value, char text[PL_DECIMAL_SIZE]) {
    double size = fabs(value);
    char *end = text + (signbit(value) != 0);
    *text = '-';
    if (size < 1e8 && size == (int32_t)size) {
        end = write_count(end, (uint64_t)(int32_t)size);
    } else {
        int decimals;
        uint64_t number = scaled_digits(size, &decimals);
        if (number == 0)
            return write_by_trial(value, text);
        end = write_scaled(end, number, decimals);
    }
    *end = 0;
    return (size_t)(end - text);
}
