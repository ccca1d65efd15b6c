#include "plateau/context.h"

#include "plateau/system.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* OpenBLAS exports these, but no header declares them. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

enum { BLAS_BUFFER_MEGABYTES = 129 };

/* On a cluster the process can often see more cores than it was given. */
int pl_available_cores(void) {
    long cores = pl_system_cores();
    static const char *const limits[] = {"OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *setting = getenv(limits[i]);
        long limit = setting ? strtol(setting, NULL, 10) : 0;
        cores = limit > 0 && limit < cores ? limit : cores;
    }
    return (int)cores;
}

static bool has_room_for(int buffers) {
    size_t size = (size_t)buffers * BLAS_BUFFER_MEGABYTES << 20;
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, size) == 0;
}

/* OpenBLAS maps a buffer for each simultaneous caller and keeps it. If the system refuses one, it tries again for ever.
 * So they are mapped here, once there is seen to be room. Beyond the first they leave the data as much as they take.
 * Returns how many callers have one. */
static int reserve_blas_buffers(int wanted) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int reserved; /* mirrors OpenBLAS's own table */
    void *held[PL_MOST_THREADS];
    int holding = 0;
    pthread_mutex_lock(&lock);
    while (reserved < wanted && has_room_for(reserved == 0 ? 1 : reserved + 2))
        for (reserved++; holding < reserved; holding++)
            held[holding] = blas_memory_alloc(0);
    while (holding > 0)
        blas_memory_free(held[--holding]);
    int callers = reserved < wanted ? reserved : wanted;
    pthread_mutex_unlock(&lock);
    return callers;
}

pl_status pl_context_open(pl_context *context, int threads) {
    threads = threads > 0 ? threads : pl_available_cores();
    *context = (pl_context){.threads = reserve_blas_buffers(threads < PL_MOST_THREADS ? threads : PL_MOST_THREADS),
                            .host_blas_threads = openblas_get_num_threads()};
    if (context->threads == 0)
        return pl_fail(context, PL_NO_MEMORY,
                       "not enough memory: OpenBLAS alone needs %d MB; raise the limit (ulimit -v)",
                       BLAS_BUFFER_MEGABYTES);
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
    return PL_OK;
}

void pl_context_close(pl_context *context) {
    openblas_set_num_threads(context->host_blas_threads);
}

pl_status pl_fail(pl_context *context, pl_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
    return status;
}

pl_status pl_progress(pl_context *context, double done) {
    if (context->poll && !context->poll(context->user, done))
        return pl_fail(context, PL_CANCELLED, "interrupted");
    return PL_OK;
}
