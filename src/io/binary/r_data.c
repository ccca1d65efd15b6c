#include "plateau/r_data.h"

#ifndef PL_WITH_RDATA

pl_status pl_r_data_read(pl_context *context, pl_arena *arena, const pl_source *source, pl_r_part **parts,
                         size_t *count) {
    (void)arena, (void)parts, (void)count;
    return pl_fail(context, PL_BAD_INPUT,
                   "%s holds R data, and this plateau was built without librdata; "
                   "install librdata-dev and build again, or export the data with write.csv",
                   source->path);
}

#else

#include "io/binary/handlers.h"
#include "plateau/decimal.h"

#include <math.h>
#include <rdata/rdata.h>

enum { R_LOGICALS = 10, R_INTEGERS = 13, R_REALS = 14, R_TEXTS = 16, R_COMPACT = 238, WORD = 4 };

typedef struct {
    pl_context *context;
    const char *path;
    pl_status status; /* set by the handler that stops the parse */
    pl_bytes file;
    size_t position, seen; /* `seen` is where the last vector ended */
    pl_table store;
    pl_r_part *parts;
    size_t count;
    bool has_levels, deferred;
} reader;

/* ---- librdata reads from memory, since Debian's build cannot unpack ---- */

static rdata_off_t seek_file(rdata_off_t offset, rdata_io_flags_t from, void *user) {
    reader *self = user;
    size_t base = from == RDATA_SEEK_SET ? 0 : self->position;
    if (offset < 0 || (size_t)offset > self->file.size - base)
        return -1;
    return (rdata_off_t)(self->position = base + (size_t)offset);
}

static ssize_t read_file(void *buffer, size_t wanted, void *user) {
    reader *self = user;
    if (wanted > self->file.size - self->position)
        return 0;
    return (ssize_t)pl_read_on(self->file, &self->position, buffer, wanted);
}

/* ---- What librdata gets wrong, from the bytes that it has just passed ----
 * It calls whole-number dates doubles, rounds numbers that as.character has not yet spelled, and after an environment
 * or a data.table may take one attribute for another. */

static uint64_t big_endian(const char *at, size_t size) {
    uint64_t number = 0;
    for (size_t k = 0; k < size; k++)
        number = number << 8 | (unsigned char)at[k];
    return number;
}

/* The values of the vector of this length, and their size, or NULL if they are not stored one by one. */
static const char *find_values(const reader *self, size_t length, size_t *size) {
    const char *end = self->file.bytes + self->position;
    for (const char *at = self->file.bytes + self->seen; end - at >= 2 * WORD; at++) {
        *size = at[3] == R_REALS ? sizeof(double) : WORD;
        if (at[0] == 0 && (at[3] == R_REALS || at[3] == R_INTEGERS || at[3] == R_LOGICALS) &&
            big_endian(at + WORD, WORD) == length && length <= (size_t)(end - at - 2 * WORD) / *size)
            return at + 2 * WORD;
    }
    return NULL;
}

static double value_at(const char *values, size_t size, size_t i) {
    uint64_t bits = big_endian(values + i * size, size);
    double value;
    memcpy(&value, &bits, sizeof value);
    if (size == WORD)
        return bits == (uint32_t)INT32_MIN ? NAN : (double)(int32_t)(uint32_t)bits;
    return isnan(value) ? NAN : value;
}

static bool has_class(const reader *self, const char *from, const char *name) {
    char stored[16] = {0, 0, 0, (char)strlen(name)};
    memcpy(stored + WORD, name, strlen(name) + 1);
    return memmem(from, (size_t)(self->file.bytes + self->position - from), stored, WORD + strlen(name)) != NULL;
}

static pl_r_kind kind_of(const reader *self, const char *attributes) {
    if (self->has_levels)
        return PL_R_NUMBERS;
    if (has_class(self, attributes, "factor") || has_class(self, attributes, "integer64"))
        return PL_R_UNKNOWN;
    return has_class(self, attributes, "POSIXct") ? PL_R_SECONDS
           : has_class(self, attributes, "Date")  ? PL_R_DAYS
                                                  : PL_R_NUMBERS;
}

/* ---- Handlers ---- */

static int carry_on(reader *self) {
    if (self->status == PL_OK && self->store.arena->failed)
        self->status = pl_out_of_memory(self->context);
    return self->status != PL_OK;
}

static pl_r_part *add_part(reader *self, pl_r_kind kind, size_t numbers) {
    if (self->status == PL_OK && !pl_may_expand(self->file.size, numbers * sizeof(double)))
        self->status = pl_fail(self->context, PL_BAD_INPUT, "%s is damaged; get it again", self->path);
    if (self->status == PL_OK)
        self->status = pl_progress(self->context, (double)self->position / (double)self->file.size);
    if (self->status != PL_OK)
        return NULL;
    self->parts = pl_room_for_one(self->store.arena, self->parts, self->count, sizeof *self->parts);
    bool numeric = (kind > PL_R_OBJECT && kind < PL_R_TEXTS) || kind == PL_R_UNKNOWN || kind == PL_R_DIMENSIONS;
    double *values = numeric ? PL_NEW(self->store.arena, double, numbers) : NULL;
    if (carry_on(self))
        return NULL;
    self->parts[self->count] = (pl_r_part){kind, numbers, values, NULL};
    return &self->parts[self->count++];
}

/* A text of index 0 starts a part, but for a column's, which has been announced. */
static int add_text(reader *self, pl_r_kind kind, const char *text, int index) {
    bool starts = self->count == 0 || self->parts[self->count - 1].kind != kind || (index == 0 && kind != PL_R_TEXTS);
    if (carry_on(self) || (starts && !add_part(self, kind, 0)))
        return 1;
    text = text ? text : "";
    if (!pl_is_text(text, strlen(text)))
        self->status = pl_fail(self->context, PL_BAD_INPUT,
                               "%s has text that is not UTF-8; convert it in R with enc2utf8", self->path);
    pl_r_part *part = &self->parts[self->count - 1];
    if ((part->text = pl_room_for_one(self->store.arena, part->text, part->length, sizeof *part->text)))
        part->text[part->length++] = pl_table_copy(&self->store, text, strlen(text));
    return carry_on(self);
}

static int on_object(const char *name, void *user) {
    reader *self = user;
    self->seen = self->position - WORD;
    self->has_levels = false;
    return add_text(self, PL_R_OBJECT, name, 0);
}

static int add_texts(reader *self, size_t length) {
    const char *header = self->file.bytes + self->position - 2 * WORD;
    size_t size;
    self->deferred = header[3] != R_TEXTS || big_endian(header + WORD, WORD) != length;
    const char *values = self->deferred ? find_values(self, length, &size) : NULL;
    if (!add_part(self, self->deferred && !values ? PL_R_UNKNOWN : PL_R_TEXTS, 0))
        return 1;
    for (size_t i = 0; values && i < length; i++) {
        char text[PL_DECIMAL_SIZE] = "";
        if (!isnan(value_at(values, size, i)))
            pl_decimal_write(value_at(values, size, i), text);
        add_text(self, PL_R_TEXTS, text, 1);
    }
    return carry_on(self);
}

static int add_numbers(reader *self, rdata_type_t type, const int32_t *given, size_t length) {
    size_t size;
    const char *passed = self->file.bytes + self->seen;
    /* A compact sequence, such as 1:10, is described by three doubles, which end what was passed. */
    bool compact = type == RDATA_TYPE_INT32 && (unsigned char)passed[3] == R_COMPACT &&
                   self->position - self->seen >= 32 &&
                   big_endian(self->file.bytes + self->position - 32, 8) == ((uint64_t)R_REALS << 32 | 3);
    const char *values = compact ? NULL : find_values(self, length, &size);
    pl_r_kind kind = values                     ? kind_of(self, values + length * size)
                     : type == RDATA_TYPE_INT32 ? PL_R_NUMBERS
                                                : PL_R_UNKNOWN;
    pl_r_part *part = add_part(self, kind, length);
    for (size_t i = 0; part && kind != PL_R_UNKNOWN && i < length; i++)
        part->number[i] = values ? value_at(values, size, i) : given[i];
    return carry_on(self);
}

static int on_vector(const char *name, rdata_type_t type, void *values, long length, void *user) {
    (void)name;
    reader *self = user;
    int stop = length < 0 || (type == RDATA_TYPE_STRING ? add_texts(self, (size_t)length)
                                                        : add_numbers(self, type, values, (size_t)length));
    self->seen = self->position;
    self->has_levels = false;
    return stop;
}

static int on_dimensions(const char *name, rdata_type_t type, void *sizes, long count, void *user) {
    (void)name, (void)type;
    pl_r_part *part = add_part(user, PL_R_DIMENSIONS, (size_t)count);
    for (long k = 0; part && k < count; k++)
        part->number[k] = ((const int32_t *)sizes)[k];
    return carry_on(user);
}

static int on_text(const char *text, int index, void *user) {
    reader *self = user;
    self->seen = self->position;
    return self->deferred ? carry_on(self) : add_text(self, PL_R_TEXTS, text, index);
}

static int on_level(const char *text, int index, void *user) {
    ((reader *)user)->has_levels = true;
    return add_text(user, PL_R_LEVELS, text, index);
}

static int on_dimension_name(const char *text, int index, void *user) {
    return add_text(user, PL_R_DIMENSION_NAMES, text, index);
}

static int on_name(const char *text, int index, void *user) {
    return add_text(user, PL_R_NAMES, text, index);
}

static int on_row_name(const char *text, int index, void *user) {
    return add_text(user, PL_R_ROW_NAMES, text, index);
}

static rdata_error_t parse(reader *self) {
    rdata_io_t io = {
        .open = pl_open_nothing, .close = pl_close_nothing, .seek = seek_file, .read = read_file, .io_ctx = self};
    rdata_parser_t parser = {.table_handler = on_object,
                             .column_handler = on_vector,
                             .column_name_handler = on_name,
                             .row_name_handler = on_row_name,
                             .text_value_handler = on_text,
                             .value_label_handler = on_level,
                             .dim_handler = on_dimensions,
                             .dim_name_handler = on_dimension_name,
                             .io = &io};
    return rdata_parse(&parser, self->path, self);
}

pl_status pl_r_data_read(pl_context *context, pl_arena *arena, const pl_source *source, pl_r_part **parts,
                         size_t *count) {
    reader self = {.context = context, .path = source->path, .store.arena = arena};
    pl_arena scratch = {0};
    self.status = pl_source_load(context, &scratch, source, SIZE_MAX, &self.file);
    rdata_error_t error = self.status == PL_OK ? parse(&self) : RDATA_OK;
    pl_arena_free(&scratch);
    *parts = self.parts;
    *count = self.count;
    if (self.status != PL_OK || error == RDATA_OK)
        return self.status;
    const char *cause =
        error == RDATA_ERROR_READ || error == RDATA_ERROR_SEEK
            ? "the file is cut short or damaged; get it again"
            : "the file is damaged, or holds more than plain tables, such as a model or a column of lists; "
              "in R, save the table alone with saveRDS(table, file, version = 2)";
    return pl_fail(context, PL_BAD_INPUT, "%s, near byte %zu: %s", source->path, self.position, cause);
}

#endif
