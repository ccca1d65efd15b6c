#include "plateau/documents.h"

#include <string.h>
#include <zip.h>

enum { ANY_DATE = 946728000 }; /* so that an archive does not change with the clock */

static bool add(zip_t *archive, const char *name, const char *content) {
    zip_source_t *source = zip_source_buffer(archive, content, strlen(content), 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_file_set_mtime(archive, (zip_uint64_t)index, ANY_DATE, 0) == 0;
}

static bool fill(zip_source_t *buffer, pl_words names, pl_words contents) {
    zip_t *archive = zip_open_from_source(buffer, ZIP_TRUNCATE, NULL);
    if (!archive)
        return false;
    zip_source_keep(buffer); /* the archive took one reference */
    bool done = true;
    for (size_t k = 0; done && k < names.count; k++)
        done = add(archive, names.word[k], contents.word[k]);
    done = done && zip_close(archive) == 0;
    if (!done)
        zip_discard(archive);
    return done;
}

static bool copy_out(pl_arena *arena, zip_source_t *buffer, char **bytes, size_t *size) {
    zip_stat_t about;
    if (zip_source_stat(buffer, &about) != 0 || zip_source_open(buffer) != 0)
        return false;
    *size = about.size;
    *bytes = PL_NEW(arena, char, *size);
    bool done = *bytes && zip_source_read(buffer, *bytes, *size) == (zip_int64_t)*size;
    zip_source_close(buffer);
    return done;
}

pl_status pl_zip(pl_context *context, pl_arena *arena, pl_words names, pl_words contents, char **bytes, size_t *size) {
    zip_source_t *buffer = zip_source_buffer_create(NULL, 0, 0, NULL);
    bool done = buffer && fill(buffer, names, contents) && copy_out(arena, buffer, bytes, size);
    zip_source_free(buffer);
    return done ? PL_OK : pl_out_of_memory(context);
}
