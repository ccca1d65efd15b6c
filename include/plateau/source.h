/* The bytes of a file, unpacked if it is gzipped, or of a block of memory. */
#ifndef PLATEAU_SOURCE_H
#define PLATEAU_SOURCE_H

#include "plateau/arena.h"
#include "plateau/context.h"

typedef struct {
    const char *bytes;
    size_t size;
} pl_bytes;

typedef struct {
    const char *path; /* opened unless there is content; messages name it either way */
    pl_bytes content; /* bytes is NULL for none */
} pl_source;

typedef struct {
    pl_source source;
    struct pl_file *file;
    size_t size, position;
} pl_stream;

/* Close a stream whether or not it opened. */
pl_status pl_stream_open(pl_context *context, const pl_source *source, pl_stream *stream);
void pl_stream_close(pl_stream *stream);

/* Reads *count bytes, at most 2^30, and sets *count to the number read, which is fewer only at the end. Reports
 * progress. A cut or damaged gzip file is an error, and so is one that expands beyond pl_may_expand. */
pl_status pl_stream_read(pl_context *context, pl_stream *stream, char *buffer, size_t *count);

/* The first `most` bytes, or all if there are fewer. */
pl_status pl_source_load(pl_context *context, pl_arena *arena, const pl_source *source, size_t most, pl_bytes *loaded);

/* The source's content, converted by iconv from the named encoding to UTF-8. */
pl_status pl_source_recode(pl_context *context, pl_arena *arena, const pl_source *source, const char *encoding,
                           pl_bytes *recoded);

/* Whether the bytes are UTF-8 and hold no zero. */
bool pl_is_text(const char *bytes, size_t size);

#endif
