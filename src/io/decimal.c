#include "plateau/decimal.h"

#include "io/digits.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_NUMBER = 400, LARGEST_EXPONENT = 99999 };

static size_t count_digits(const char *text, const char *end) {
    size_t count = 0;
    while (text + count < end && is_digit(text[count]))
        count++;
    return count;
}

static bool is_infinity(const char *text, size_t length) {
    return (length == 3 || length == 8) && strncasecmp(text, "infinity", length) == 0;
}

/* Reads what follows the digits: nothing, or an exponent. */
static bool read_exponent(const char *text, const char *end, long *exponent) {
    *exponent = 0;
    if (text == end)
        return true;
    if ((*text++ | 0x20) != 'e' || text == end)
        return false;
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (text == end || text + count_digits(text, end) != end)
        return false;
    for (; text < end && *exponent < LARGEST_EXPONENT; text++)
        *exponent = 10 * *exponent + *text - '0';
    *exponent *= negative ? -1 : 1;
    return true;
}

/* strtod gets digits and an exponent but no decimal mark, so the locale has no say. */
static bool read_unsigned(const char *text, const char *end, char mark, double *value) {
    char plain[LONGEST_NUMBER + 16];
    size_t whole = count_digits(text, end), fraction = 0;
    const char *rest = text + whole;
    memcpy(plain, text, whole);
    if (rest < end && mark && *rest == mark) {
        fraction = count_digits(++rest, end);
        memcpy(plain + whole, rest, fraction);
        rest += fraction;
    }
    long exponent;
    if (whole + fraction == 0 || (whole > 1 && *text == '0') || !read_exponent(rest, end, &exponent))
        return false;
    snprintf(plain + whole + fraction, 16, "e%ld", exponent - (long)fraction);
    *value = strtod(plain, NULL);
    return isfinite(*value) && (text + whole < end || *value < 0x1p53);
}

bool pl_decimal_read(const char *text, size_t length, char mark, double *value) {
    if (length == 0 || length > LONGEST_NUMBER)
        return false;
    if (length < DIGITS_REACH / 2) {
        char padded[DIGITS_REACH] = {0};
        int decimals;
        if (read_digits(memcpy(padded, text, length), mark, value, &decimals) == padded + length)
            return true;
    }
    size_t sign = *text == '-' || *text == '+';
    if (is_infinity(text + sign, length - sign))
        *value = INFINITY;
    else if (!read_unsigned(text + sign, text + length, mark, value))
        return false;
    *value = *text == '-' ? -*value : *value;
    return true;
}
