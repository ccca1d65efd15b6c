#include "plateau/calendar.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Years start in March here, so that the leap day comes last. 400 years hold 146,097 days. */
enum { DAYS_BEFORE_1970 = 719468, FIRST_DAY = -719162, LAST_DAY = 2932896, MILLISECONDS = 86400000 };

double pl_days_of(int year, int month, int day) {
    static const int longest[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > longest[month - 1])
        return NAN;
    if (((month == 2) & (day == 29)) && (year % 4 != 0 || (year % 100 == 0 && year % 400 != 0)))
        return NAN;
    unsigned years = (unsigned)year - (month <= 2), months = ((unsigned)month + 9) % 12;
    unsigned days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    return (int)days + day - 1 - DAYS_BEFORE_1970;
}

/* Writes a number below 100 as two digits, and a character after them. */
static char *write_pair(char *text, unsigned number, char after) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    memcpy(text, pairs + 2 * (size_t)number, 2);
    text[2] = after;
    return text + 3;
}

/* Counting in quarter days makes centuries and years of equal length; five months hold 153 days. */
static char *write_day(char *text, unsigned count) {
    unsigned century = (4 * count + 3) / 146097, quarters = (4 * count + 3) % 146097 | 3;
    unsigned fifths = quarters % 1461 / 4 * 5 + 2, months = fifths / 153, late = months >= 10;
    unsigned year = quarters / 1461 + late, carried = year == 100;
    write_pair(text, century + carried, 0);
    text = write_pair(write_pair(text + 2, year - 100 * carried, '-'), months + 3 - 12 * late, '-');
    return write_pair(text, fifths % 153 / 5 + 1, ' ');
}

size_t pl_date_write(double days, char text[PL_DATE_SIZE]) {
    if (!(days >= FIRST_DAY && days < LAST_DAY + 1 - 0.5 / MILLISECONDS))
        return 0;
    int day = (int)days;
    unsigned clock = 0;
    if (day != days) {
        uint64_t count = (uint64_t)llrint((days - FIRST_DAY) * MILLISECONDS);
        day = (int)(count / MILLISECONDS) + FIRST_DAY;
        clock = count % MILLISECONDS;
    }
    unsigned seconds = clock / 1000;
    char *end = write_day(text, (unsigned)(day + DAYS_BEFORE_1970));
    if (clock > 0)
        end = write_pair(write_pair(write_pair(end, seconds / 3600, ':'), seconds / 60 % 60, ':'), seconds % 60, '.');
    if (clock % 1000 > 0) {
        *end = (char)('0' + clock / 100 % 10);
        end = write_pair(end + 1, clock % 100, 0);
    }
    *--end = 0;
    return (size_t)(end - text);
}
