#include "plateau/source.h"

#include "plateau/table.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { CHUNK = 1 << 20 };

pl_status pl_stream_open(pl_context *context, const pl_source *source, pl_stream *stream) {
    *stream = (pl_stream){.source = *source, .size = source->content.size};
    if (source->content.bytes)
        return PL_OK;
    struct stat about;
    if (stat(source->path, &about) != 0 || !(stream->file = gzopen(source->path, "rbe")))
        return pl_fail(context, PL_FILE, "cannot read %s: %s", source->path, strerror(errno));
    stream->size = (size_t)about.st_size;
    gzbuffer(stream->file, 1 << 15);
    return PL_OK;
}

void pl_stream_close(pl_stream *stream) {
    if (stream->file)
        gzclose(stream->file);
    stream->file = NULL;
}

static pl_status read_file(pl_context *context, pl_stream *stream, char *buffer, size_t *count) {
    const char *path = stream->source.path;
    int got = gzread(stream->file, buffer, (unsigned)*count), cause = errno, code;
    *count = got > 0 ? (size_t)got : 0;
    stream->position += *count;
    gzerror(stream->file, &code);
    if (code == Z_MEM_ERROR)
        return pl_out_of_memory(context);
    if (code == Z_ERRNO)
        return pl_fail(context, PL_FILE, "cannot read %s: %s", path, strerror(cause));
    size_t packed = stream->size > 0 ? (size_t)gzoffset(stream->file) : stream->position; /* a pipe has no offset */
    if (code != Z_OK)
        return pl_fail(context, PL_BAD_INPUT, "%s: the compressed data are %s near byte %zu; get the file again", path,
                       code == Z_BUF_ERROR ? "cut short" : "damaged", packed);
    if (!pl_may_expand(packed, stream->position))
        return pl_fail(context, PL_BAD_INPUT, "%s: expands more than %d-fold; if that is right, unpack it first", path,
                       PL_MOST_EXPANSION);
    return pl_progress(context, packed < stream->size ? (double)packed / (double)stream->size : 1);
}

pl_status pl_stream_read(pl_context *context, pl_stream *stream, char *buffer, size_t *count) {
    if (stream->file)
        return read_file(context, stream, buffer, count);
    if (*count > stream->size - stream->position)
        *count = stream->size - stream->position;
    memcpy(buffer, stream->source.content.bytes + stream->position, *count);
    stream->position += *count;
    return pl_progress(context, (double)stream->position / ((double)stream->size + 1));
}

static pl_status load(pl_context *context, pl_arena *arena, pl_stream *stream, size_t most, pl_bytes *loaded) {
    char *bytes = NULL;
    size_t size = 0, room = 0;
    for (;;) {
        if (size == room) {
            room = room ? 4 * room : stream->size + 1024;
            room = room < most ? room : most;
            char *larger = PL_NEW(arena, char, room);
            if (!larger)
                return pl_out_of_memory(context);
            bytes = bytes ? memcpy(larger, bytes, size) : larger;
        }
        size_t wanted = room - size < CHUNK ? room - size : CHUNK, count = wanted;
        pl_status status = pl_stream_read(context, stream, bytes + size, &count);
        size += count;
        *loaded = (pl_bytes){bytes, size};
        if (status != PL_OK || count < wanted || size == most)
            return status;
    }
}

pl_status pl_source_load(pl_context *context, pl_arena *arena, const pl_source *source, size_t most, pl_bytes *loaded) {
    pl_stream stream;
    pl_status status = pl_stream_open(context, source, &stream);
    if (status == PL_OK)
        status = load(context, arena, &stream, most, loaded);
    pl_stream_close(&stream);
    return status;
}

pl_status pl_source_recode(pl_context *context, pl_arena *arena, const pl_source *source, const char *encoding,
                           pl_bytes *recoded) {
    size_t left = source->content.size, room = 4 * left;
    char *in = (char *)source->content.bytes, *start = PL_NEW(arena, char, room), *out = start;
    if (!start)
        return pl_out_of_memory(context);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return pl_fail(context, PL_BAD_INPUT, "%s: unknown encoding '%s'; `iconv -l` lists the names", source->path,
                       encoding);
    bool failed = iconv(converter, &in, &left, &out, &room) == (size_t)-1;
    iconv(converter, NULL, NULL, &out, &room);
    iconv_close(converter);
    *recoded = (pl_bytes){start, (size_t)(out - start)};
    if (!failed)
        return PL_OK;
    size_t line = 1;
    for (const char *c = start; c < out; c++)
        line += *c == '\n';
    return pl_fail(context, PL_BAD_INPUT, "%s, line %zu: this is not %s text; check option 'encoding'", source->path,
                   line, encoding);
}

bool pl_is_text(const char *bytes, size_t size) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *c = (const unsigned char *)bytes, *end = c + size;
    while (c < end) {
        uint32_t code = *c++;
        if (code > 0 && code < 0x80)
            continue;
        int more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
        if (code < 0xC0 || code > 0xF4 || end - c < more)
            return false;
        code &= 0x3FU >> more;
        for (int i = 0; i < more; i++) {
            if ((*c & 0xC0) != 0x80)
                return false;
            code = code << 6 | (*c++ & 0x3F);
        }
        if (code < smallest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            return false;
    }
    return true;
}
