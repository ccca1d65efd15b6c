/* Dates as people and programs write them. */
#include "plateau/calendar.h"

#include "io/digits.h"

#include <strings.h>

enum { LONGEST_DATE = 48, ISO_DAY = 10, LONGEST_PART = 5 };

typedef struct {
    const char *at, *end;
} cursor;

/* A run of digits, or a month's name, which counts as two. */
typedef struct {
    int value, digits;
} part;

static bool pass(cursor *text, char wanted) {
    bool found = text->at < text->end && *text->at == wanted;
    text->at += found;
    return found;
}

static void pass_any(cursor *text, const char *wanted) {
    while (text->at < text->end && *text->at && strchr(wanted, *text->at))
        text->at++;
}

/* Whether the word is all that is left. */
static bool is_rest(const cursor *text, const char *word) {
    return (size_t)(text->end - text->at) == strlen(word) && strncasecmp(text->at, word, strlen(word)) == 0;
}

static part read_part(cursor *text, int most) {
    part found = {0};
    for (; found.digits < most && text->at < text->end && is_digit(*text->at); found.digits++)
        found.value = 10 * found.value + *text->at++ - '0';
    return found;
}

/* An English name, or its first three letters or more. */
static part read_month(cursor *text) {
    static const char *const names[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
    const char *start = text->at;
    while (text->at < text->end && (unsigned char)((*text->at | 0x20) - 'a') < 26)
        text->at++;
    size_t length = (size_t)(text->at - start);
    for (int month = 0; length >= 3 && month < 12; month++)
        if (strncasecmp(start, names[month], length) == 0)
            return (part){month + 1, 2};
    return (part){0};
}

static double read_seconds(cursor *text) {
    part whole = read_part(text, 2);
    double fraction = 0, scale = 1;
    for (bool more = pass(text, '.'); more && text->at < text->end && is_digit(*text->at); scale *= 10)
        fraction = 10 * fraction + (*text->at++ - '0');
    return whole.digits == 2 && whole.value <= 60 ? whole.value + fraction / scale : NAN;
}

/* The seconds that a zone such as +01:00 is ahead of UTC. */
static double read_zone(cursor *text) {
    if (text->at == text->end || is_rest(text, "Z") || is_rest(text, "UTC"))
        return 0;
    int sign = pass(text, '-') ? -1 : pass(text, '+');
    part hours = read_part(text, 2);
    pass(text, ':');
    part minutes = read_part(text, 2);
    return sign && hours.digits == 2 && text->at == text->end ? sign * 60.0 * (60 * hours.value + minutes.value) : NAN;
}

/* What follows the day, as a fraction of one: 0 if it is nothing, and NaN unless it is a time. */
static double read_time(cursor *text) {
    if (text->at == text->end)
        return 0;
    if (!pass(text, 'T') && !pass(text, ' ') && !pass(text, ':'))
        return NAN;
    part hours = read_part(text, 2), minutes = pass(text, ':') ? read_part(text, 2) : (part){0};
    if (hours.digits == 0 || hours.value > 24 || minutes.digits != 2 || minutes.value > 59)
        return NAN;
    double seconds = pass(text, ':') ? read_seconds(text) : 0;
    pass_any(text, " ");
    if (is_rest(text, "AM") || is_rest(text, "PM"))
        hours.value = hours.value % 12 + (is_rest(text, "PM") ? 12 : 0);
    else
        seconds -= read_zone(text);
    return (3600 * hours.value + 60 * minutes.value + seconds) / 86400;
}

static int pair_at(const char *text) {
    return is_digit(text[0]) && is_digit(text[1]) ? 10 * (text[0] - '0') + text[1] - '0' : -10000;
}

bool pl_date_read_iso(const char *text, size_t length, double *days) {
    if (length < ISO_DAY || text[4] != '-' || text[7] != '-' || length > LONGEST_DATE)
        return false;
    *days = pl_days_of(100 * pair_at(text) + pair_at(text + 2), pair_at(text + 5), pair_at(text + 8));
    if (length > ISO_DAY)
        *days += read_time(&(cursor){text + ISO_DAY, text + length});
    return !isnan(*days);
}

/* Reads 14.03.2020, 14mar2020 or Mar 14, 2020, and says whether the second part is a month's name. */
static bool read_parts(cursor *text, part parts[3]) {
    parts[0] = read_part(text, LONGEST_PART);
    if (parts[0].digits == 0) {
        parts[1] = read_month(text);
        pass_any(text, ". ");
        parts[0] = read_part(text, 2);
        bool apart = pass(text, ',');
        apart |= pass(text, ' ');
        parts[2] = read_part(text, LONGEST_PART);
        parts[1] = apart && parts[2].digits == 4 ? parts[1] : (part){0};
        return true;
    }
    if (text->end - text->at > 1 && is_digit(text->at[1]) && *text->at && strchr("-/.", *text->at)) {
        char separator = *text->at++;
        parts[1] = read_part(text, 2);
        parts[2] = pass(text, separator) ? read_part(text, LONGEST_PART) : (part){0};
        return false;
    }
    pass_any(text, "-/. ");
    parts[1] = read_month(text);
    pass_any(text, "-/., ");
    parts[2] = read_part(text, LONGEST_PART);
    return true;
}

static double days_of_parts(part year, part month, part day, int last_year) {
    if (year.digits == 2 && last_year >= 100)
        year = (part){last_year - (last_year - year.value) % 100, 4};
    return year.digits == 4 && month.digits <= 2 && day.digits <= 2 ? pl_days_of(year.value, month.value, day.value)
                                                                    : NAN;
}

void pl_date_readings(const char *text, size_t length, int last_year, double days[PL_DATE_ORDERS]) {
    cursor rest = {text, text + (length > LONGEST_DATE ? 0 : length)};
    part parts[3];
    bool named = read_parts(&rest, parts);
    double time = read_time(&rest);
    days[PL_DMY] = days_of_parts(parts[2], parts[1], parts[0], last_year) + time;
    days[PL_YMD] = days_of_parts(parts[0], parts[1], parts[2], last_year) + time;
    days[PL_MDY] = named ? days[PL_DMY] : days_of_parts(parts[2], parts[0], parts[1], last_year) + time;
    if (parts[0].digits == 4)
        days[PL_DMY] = days[PL_MDY] = days[PL_YMD];
    else if (named && parts[2].digits == 4)
        days[PL_YMD] = days[PL_DMY];
}
