#include "plateau/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static pl_status fail(pl_output *self, int cause) {
    if (self->status == PL_OK && cause == EEXIST)
        self->status = pl_fail(self->context, PL_FILE, "%s already exists; give option 'replace' to overwrite it",
                               self->target.path);
    else if (self->status == PL_OK)
        self->status = pl_fail(self->context, PL_FILE, "cannot write %s: %s", self->target.path,
                               cause == ENOENT ? "its folder does not exist" : strerror(cause));
    return self->status;
}

pl_privacy pl_privacy_of(const struct stat *about) {
    bool group_reads = about->st_mode & S_IRGRP, others_read = about->st_mode & S_IROTH;
    return (pl_privacy){(group_reads ? 0 : S_IRWXG) | (others_read ? 0 : S_IRWXO), group_reads && !others_read,
                        about->st_gid};
}

void pl_restrict(int descriptor, pl_privacy privacy) {
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return;
    if (privacy.one_group && about.st_gid != privacy.group && fchown(descriptor, (uid_t)-1, privacy.group) != 0)
        privacy.barred |= S_IRWXG;
    if (about.st_mode & privacy.barred)
        fchmod(descriptor, about.st_mode & 0777 & ~privacy.barred);
}

/* Opens the hidden file beside the target, or beside what the target links to. Returns an errno value. */
static int open_partial(pl_output *self, const struct stat *existing) {
    const char *path = self->target.path;
    if (existing && !self->target.replace)
        return EEXIST;
    if (existing && (access(path, W_OK) != 0 || !realpath(path, self->final)))
        return errno;
    if (!existing && snprintf(self->final, sizeof self->final, "%s", path) >= (int)sizeof self->final)
        return ENAMETOOLONG;
    unsigned long long tag; /* jobs on several machines may share the folder */
    if (getentropy(&tag, sizeof tag) != 0)
        return errno;
    const char *slash = strrchr(self->final, '/');
    snprintf(self->partial, sizeof self->partial, "%.*s.plateau-%016llx.partial",
             slash ? (int)(slash - self->final) + 1 : 0, self->final, tag);
    self->descriptor = open(self->partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            existing ? 0600 : 0666 & ~self->target.privacy.barred);
    if (self->descriptor < 0)
        return errno;
    if (existing) {
        fchmod(self->descriptor, existing->st_mode & 0777 & ~self->target.privacy.barred);
        pl_restrict(self->descriptor, pl_privacy_of(existing));
    }
    pl_restrict(self->descriptor, self->target.privacy);
    return 0;
}

pl_status pl_output_open(pl_context *context, const pl_target *target, pl_output *output) {
    *output = (pl_output){.context = context, .target = *target, .descriptor = -1};
    struct stat about;
    bool exists = stat(target->path, &about) == 0;
    int cause = 0;
    if (!exists || S_ISREG(about.st_mode))
        cause = open_partial(output, exists ? &about : NULL);
    else if ((output->descriptor = open(target->path, O_WRONLY | O_CLOEXEC)) < 0)
        cause = errno;
    if (cause != 0)
        return fail(output, cause);
    int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0); /* gzclose closes it, and the sync comes after */
    output->file = copy < 0 ? NULL : gzdopen(copy, target->compress ? "wb" : "wbT");
    if (output->file) {
        gzbuffer(output->file, 1 << 16);
        return PL_OK;
    }
    fail(output, errno);
    if (copy >= 0)
        close(copy);
    return pl_output_close(output, output->status);
}

void pl_output_write(pl_output *output, const void *bytes, size_t size) {
    if (output->status == PL_OK && size > 0 && gzfwrite(bytes, 1, size, output->file) != size)
        fail(output, errno);
}

pl_status pl_output_close(pl_output *output, pl_status status) {
    bool hidden = output->partial[0] != 0;
    if (output->status == PL_OK)
        output->status = status;
    if (output->file && gzclose(output->file) != Z_OK)
        fail(output, errno);
    if (hidden && output->status == PL_OK && fsync(output->descriptor) != 0)
        fail(output, errno);
    if (close(output->descriptor) != 0)
        fail(output, errno);
    if (hidden && !output->target.replace && access(output->final, F_OK) == 0)
        fail(output, EEXIST);
    if (hidden && output->status == PL_OK && rename(output->partial, output->final) != 0)
        fail(output, errno);
    if (hidden && output->status != PL_OK)
        unlink(output->partial);
    return output->status;
}
