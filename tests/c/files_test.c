/* Decimal numbers against the C library, the scanner against the cells that were written, and reading without memory.
 */
#include "failing_memory.h"
#include "plateau/calendar.h"
#include "plateau/decimal.h"
#include "plateau/delimited.h"

#include <stdint.h>
#include <string.h>
#include <time.h>

static uint64_t draw(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

static void check_reads_as_strtod(const char *text) {
    double value, expected = strtod(text, NULL);
    CHECK(pl_decimal_read(text, strlen(text), '.', &value));
    CHECK(value == expected && signbit(value) == signbit(expected));
}

static void decimals_round_correctly(void) {
    char text[80];
    for (int i = 0; i < 60000; i++) {
        double value = ldexp((double)(draw() >> 11), (int)(draw() % 50) - 80) * (i % 2 ? 1 : -1);
        snprintf(text, sizeof text, i % 3 ? "%.*g" : "%.*e", 1 + i % 21, value);
        check_reads_as_strtod(text);
        /* Nearly halfway between two doubles, where rounding twice goes wrong. */
        snprintf(text, sizeof text, "%.19Lg", ((long double)value + nextafter(value, 0)) / 2);
        check_reads_as_strtod(text);
    }
    const char *edges[] = {"-0",  "+1", ".5", "5.", "1E5", "4.9e-324", "1.7976931348623157e308", "9007199254740991",
                           "-Inf"};
    for (size_t k = 0; k < sizeof edges / sizeof *edges; k++)
        check_reads_as_strtod(edges[k]);
}

static void words_and_identifiers_are_not_numbers(void) {
    const char *texts[] = {"NANOG", "INF2", "nan", "01005", "0x10", "1e",    "1e+",
                           "-",     ".",    "1 2", "1,5",   "1d5",  "1e999", "9007199254740993"};
    double value;
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        CHECK(!pl_decimal_read(texts[k], strlen(texts[k]), '.', &value));
    CHECK(pl_decimal_read("1,5", 3, ',', &value) && value == 1.5);
    CHECK(!pl_decimal_read("1.5", 3, 0, &value));
}

static void written_numbers_read_back(void) {
    char text[PL_DECIMAL_SIZE];
    for (int i = 0; i < 30000; i++) {
        uint64_t bits = draw();
        double value = (double)(bits % 2000000) / 1000 - 1000, again;
        if (i % 3 == 0)
            memcpy(&value, &bits, sizeof value);
        value = i % 3 == 1 ? value / 7 : value;
        if (isnan(value))
            continue;
        size_t length = pl_decimal_write(value, text);
        CHECK(pl_decimal_read(text, length, '.', &again) && again == value);
    }
    pl_decimal_write(0.1, text);
    CHECK(strcmp(text, "0.1") == 0);
}

/* No longer than printf's first text that reads back, at every power of two and on either side of it too. */
static void written_numbers_are_shortest(void) {
    char text[PL_DECIMAL_SIZE], expected[PL_DECIMAL_SIZE];
    for (int i = 0; i < 200000; i++) {
        double value = ldexp(i < 300 ? 0x1p52 : (double)(draw() >> 12) + 0x1p52, i % 100 - 99);
        value = i >= 100 && i < 300 ? nextafter(value, i < 200 ? 0 : INFINITY) : value;
        snprintf(expected, sizeof expected, "%.*g", i < 300 ? 17 : 1 + i % 19, value);
        value = strtod(expected, NULL);
        for (int digits = 15; digits == 15 || strtod(expected, NULL) != value; digits++)
            snprintf(expected, sizeof expected, "%.*g", digits, value);
        pl_decimal_write(value, text);
        CHECK(strtod(text, NULL) == value);
        CHECK(value >= 1e15 || strlen(text) <= strlen(expected));
    }
}

static void dates_agree_with_the_c_library(void) {
    for (int i = 0; i < 50000; i++) {
        time_t seconds = (time_t)(draw() % 250000000000) - 30000000000;
        seconds -= i % 2 ? seconds % 86400 : 0;
        char text[PL_DATE_SIZE], expected[40];
        struct tm parts;
        strftime(expected, sizeof expected, seconds % 86400 ? "%F %T" : "%F", gmtime_r(&seconds, &parts));
        double days;
        CHECK(pl_date_read_iso(expected, strlen(expected), &days) && fabs(days * 86400 - (double)seconds) < 1e-3);
        CHECK(pl_date_write(days, text) == strlen(expected) && strcmp(text, expected) == 0);
    }
    CHECK(isnan(pl_days_of(1900, 2, 29)) && !isnan(pl_days_of(2000, 2, 29)) && isnan(pl_days_of(2021, 4, 31)));
}

enum { ROWS = 9000, WIDTH = 8, MIXED = 5 };

static const char *const TYPED[] = {
    "\"a,b\"", "\"say \"\"x\"\"\"", "\"two\r\nlines\"", " padded ", "1.50", "\"\"\"\"", "é", "\"q\"", "2020-03-14"};
static const char *const MEANT[] = {"a,b", "say \"x\"", "two\r\nlines", "padded", "1.50", "\"", "é", "q", "2020-03-14"};

/* Several windows long, so that every kind of cell and line end meets an edge. Column MIXED has numbers and text, and
 * for it `meant` has positions in MEANT. */
static pl_source random_table(pl_arena *arena, int rows, double **meant) {
    const char *endings[] = {"\n", "\r\n", "\r", "\n\n"};
    char *bytes = PL_NEW(arena, char, (size_t)rows *WIDTH * 32), *end = bytes;
    CHECK(bytes && (*meant = PL_NEW(arena, double, (size_t)rows *WIDTH)));
    for (int i = 0; i < rows * WIDTH; i++) {
        char *start = end;
        size_t choice = draw() % 9;
        if (i % WIDTH == MIXED)
            end = stpcpy(end, TYPED[choice]);
        else
            end += sprintf(end, choice ? "%.*g" : "\"%.*g\"", (int)(draw() % 17) + 1,
                           (double)(int32_t)draw() / (i % 2 ? 7e6 : 7e-3));
        (*meant)[i] = i % WIDTH == MIXED ? (double)choice : strtod(start + (*start == '"'), NULL);
        end = stpcpy(end, i % WIDTH == WIDTH - 1 ? endings[draw() % 4] : ",");
    }
    return (pl_source){"random", {bytes, (size_t)(end - bytes)}};
}

static pl_status read_all(pl_context *context, pl_arena *arena, const pl_source *source, bool transposed,
                          pl_delimited *result) {
    const pl_cell_role roles[WIDTH] = {PL_CELLS_TYPED};
    pl_delimited_layout layout = {.dialect.delimiter = ',', .mark = '.', .width = WIDTH, .role = roles};
    layout.transposed = transposed;
    layout.most_rows = SIZE_MAX;
    return pl_delimited_read(context, arena, source, &layout, result);
}

static void cells_read_as_meant(void) {
    pl_context context;
    pl_context_open(&context, 1);
    pl_arena arena = {0};
    double *meant;
    pl_source source = random_table(&arena, ROWS, &meant);
    pl_delimited result;
    CHECK(read_all(&context, &arena, &source, false, &result) == PL_OK);
    CHECK(result.table.rows == ROWS);
    for (size_t k = 0; k < (size_t)ROWS * WIDTH; k++) {
        double cell = pl_table_row(&result.table, k / WIDTH)[k % WIDTH];
        if (k % WIDTH != MIXED)
            CHECK(cell == meant[k]);
        else
            CHECK(strcmp(result.table.texts.text[pl_text_position(cell)].bytes, MEANT[(size_t)meant[k]]) == 0);
    }
    pl_arena_free(&arena);
    pl_context_close(&context);
}

static pl_status read_every_way(pl_context *context, pl_arena *arena, void *data) {
    pl_source source = *(const pl_source *)data;
    pl_record *records;
    size_t count;
    pl_delimited result;
    pl_status status = pl_source_load(context, arena, data, SIZE_MAX, &source.content);
    if (status == PL_OK)
        status = pl_delimited_peek(context, arena, &source, &(pl_dialect){.delimiter = ','},
                                   &(pl_peek_limits){20, SIZE_MAX, SIZE_MAX, NULL}, &records, &count);
    for (int transposed = 0; status == PL_OK && transposed < 2; transposed++)
        status = read_all(context, arena, &source, transposed, &result);
    return status;
}

static void reading_survives_each_failed_allocation(void) {
    pl_arena arena = {0};
    double *meant;
    pl_source source = random_table(&arena, 300, &meant);
    check_each_allocation_failing(read_every_way, &source);
    pl_arena_free(&arena);
}

static bool cancel(void *user, double done) {
    (void)user;
    return done < 0.5;
}

static void reading_can_be_cancelled(void) {
    pl_context context;
    pl_context_open(&context, 1);
    context.poll = cancel;
    pl_arena arena = {0};
    double *meant;
    pl_source source = random_table(&arena, ROWS, &meant);
    pl_delimited result;
    CHECK(read_all(&context, &arena, &source, false, &result) == PL_CANCELLED);
    pl_arena_free(&arena);
    pl_context_close(&context);
}

int main(void) {
    RUN(decimals_round_correctly);
    RUN(words_and_identifiers_are_not_numbers);
    RUN(written_numbers_read_back);
    RUN(written_numbers_are_shortest);
    RUN(dates_agree_with_the_c_library);
    RUN(cells_read_as_meant);
    RUN(reading_survives_each_failed_allocation);
    RUN(reading_can_be_cancelled);
}
