/* Writing a file so that it is either whole or as it was before. The bytes go to a hidden file in the same folder,
 * which takes the name only once they are on the disk. A device or a pipe is written directly. */
#ifndef PLATEAU_OUTPUT_H
#define PLATEAU_OUTPUT_H

#include "plateau/context.h"

#include <limits.h>
#include <sys/stat.h>

/* Who may not have a file. All zeros bar nobody. */
typedef struct {
    mode_t barred;  /* permission bits, as in a umask */
    bool one_group; /* the group's permissions hold for this group alone */
    gid_t group;
} pl_privacy;

/* The privacy of an existing file. */
pl_privacy pl_privacy_of(const struct stat *about);

/* Takes from an open file the permissions that this privacy does not allow. */
void pl_restrict(int descriptor, pl_privacy privacy);

typedef struct {
    const char *path;
    bool replace;       /* otherwise an existing file is an error */
    bool compress;      /* with gzip */
    pl_privacy privacy; /* a file that is replaced also keeps its own */
} pl_target;

typedef struct {
    pl_context *context;
    pl_target target;
    pl_status status; /* of the first failure */
    struct gzFile_s *file;
    int descriptor;
    char final[PATH_MAX], partial[PATH_MAX + 64];
} pl_output;

/* Every output that opens must be closed. */
pl_status pl_output_open(pl_context *context, const pl_target *target, pl_output *output);

/* A failure is kept in output->status, and later writes do nothing. */
void pl_output_write(pl_output *output, const void *bytes, size_t size);

/* Gives the file its name if `status` and every write were PL_OK, and otherwise removes it. Returns the outcome. */
pl_status pl_output_close(pl_output *output, pl_status status);

#endif
