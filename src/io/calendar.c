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
    text[0] = (char)('0' + number / 10);
    text[1] = (char)('0' + number % 10);
    text[2] = after;
    return text + 3;
}

static char *write_day(char *text, unsigned count) {
    unsigned era = count / 146097, rest = count % 146097;
    unsigned years = (rest - rest / 1460 + rest / 36524 - rest / 146096) / 365;
    unsigned day = rest - (365 * years + years / 4 - years / 100), months = (5 * day + 2) / 153;
    unsigned year = 400 * era + years + (months >= 10);
    write_pair(text, year / 100, 0);
    text = write_pair(write_pair(text + 2, year % 100, '-'), (months + 2) % 12 + 1, '-');
    return write_pair(text, day - (153 * months + 2) / 5 + 1, ' ');
}

size_t pl_date_write(double days, char text[PL_DATE_SIZE]) {
    if (!(days >= FIRST_DAY && days < LAST_DAY + 1 - 0.5 / MILLISECONDS))
        return 0;
    uint64_t count = (uint64_t)((int64_t)((days - FIRST_DAY) * MILLISECONDS + 0.5));
    unsigned clock = count % MILLISECONDS, seconds = clock / 1000;
    char *end = write_day(text, (unsigned)(count / MILLISECONDS) + (DAYS_BEFORE_1970 + FIRST_DAY));
    if (clock > 0)
        end = write_pair(write_pair(write_pair(end, seconds / 3600, ':'), seconds / 60 % 60, ':'), seconds % 60, '.');
    if (clock % 1000 > 0) {
        *end = (char)('0' + clock / 100 % 10);
        end = write_pair(end + 1, clock % 100, 0);
    }
    *--end = 0;
    return (size_t)(end - text);
}
