/* Dates as text. A date is a count of days since 1970-01-01, in the years 1 to 9999; its fraction is the time. */
#ifndef PLATEAU_CALENDAR_H
#define PLATEAU_CALENDAR_H

#include <stdbool.h>
#include <stddef.h>

enum { PL_DATE_SIZE = 24 };

typedef enum { PL_DMY, PL_MDY, PL_YMD, PL_DATE_ORDERS } pl_date_order;

/* NaN if there is no such day. */
double pl_days_of(int year, int month, int day);

/* Reads the whole text as 2020-03-14, perhaps with a time. A time with an offset is moved to UTC. */
bool pl_date_read_iso(const char *text, size_t length, double *days);

/* What the text means in each order of its parts, or NaN. Where the order is plain, as in 14mar2020, all agree.
 * A year of two digits is the latest such year up to last_year; if that is 0, it gives no date. */
void pl_date_readings(const char *text, size_t length, int last_year, double days[PL_DATE_ORDERS]);

/* Writes 2020-03-14, with the time to the millisecond if there is one. Returns the length, or 0 if it is no date. */
size_t pl_date_write(double days, char text[PL_DATE_SIZE]);

#endif
