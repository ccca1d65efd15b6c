#include "plateau/context.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* On a cluster the process can often see more cores than it was given. */
static int available_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    static const char *const limits[] = {"OMP_NUM_THREADS", "SLURM_CPUS_ON_NODE"};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *setting = getenv(limits[i]);
        long limit = setting ? strtol(setting, NULL, 10) : 0;
        cores = limit > 0 && limit < cores ? limit : cores;
    }
    return (int)cores;
}

void pl_context_open(pl_context *context, int threads) {
    *context = (pl_context){.threads = threads > 0 ? threads : available_cores(),
                            .host_blas_threads = openblas_get_num_threads()};
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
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
