/* Assertions for the C tests. A failed one prints its place and ends the program. */
#ifndef PLATEAU_CHECK_H
#define PLATEAU_CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

static inline void check_at(int holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        exit(1);
    }
}

static inline void check_near_at(double expected, double actual, double tolerance, const char *file, int line) {
    if (!(fabs(expected - actual) <= tolerance)) {
        fprintf(stderr, "%s:%d: expected %.17g, got %.17g\n", file, line, expected, actual);
        exit(1);
    }
}

#define CHECK(condition) check_at(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_NEAR(expected, actual, tolerance) check_near_at((expected), (actual), (tolerance), __FILE__, __LINE__)
#define RUN(test) ((test)(), printf("ok %s: %s\n", __FILE__, #test))

#endif
