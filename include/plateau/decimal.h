/* Numbers as text, whatever the locale. */
#ifndef PLATEAU_DECIMAL_H
#define PLATEAU_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

enum { PL_DECIMAL_SIZE = 48 };

/* Reads the whole text as a correctly rounded number with the given decimal mark; a mark of 0 allows no fraction.
 * Inf is a number. Identifiers are not: a leading zero (007), or a whole number too long for a double to hold. */
bool pl_decimal_read(const char *text, size_t length, char mark, double *value);

/* Writes the shortest text that reads back as exactly this number, which must not be NaN. Returns its length. */
size_t pl_decimal_write(double value, char text[PL_DECIMAL_SIZE]);

#endif
