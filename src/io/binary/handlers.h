/* What the handlers of ReadStat and librdata share, when both read a file that lies in memory. */
#ifndef PLATEAU_HANDLERS_H
#define PLATEAU_HANDLERS_H

#include "base/sizes.h"
#include "plateau/source.h"

#include <string.h>

static inline int pl_open_nothing(const char *path, void *user) {
    (void)path, (void)user;
    return 0;
}

static inline int pl_close_nothing(void *user) {
    (void)user;
    return 0;
}

/* Copies up to `wanted` bytes from the position, which it moves on. Returns how many there were. */
static inline size_t pl_read_on(pl_bytes file, size_t *position, void *buffer, size_t wanted) {
    size_t count = pl_smaller(wanted, file.size - *position);
    if (count > 0)
        memcpy(buffer, file.bytes + *position, count);
    *position += count;
    return count;
}

#endif
