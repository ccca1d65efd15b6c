/* How every library call reports failure, shows progress, is cancelled and uses threads.
 * The library never prints, exits or jumps. */
#ifndef PLATEAU_CONTEXT_H
#define PLATEAU_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PL_OK = 0,
    PL_BAD_INPUT, /* the data or the settings cannot be used */
    PL_NUMERICAL, /* the arithmetic reached no answer */
    PL_FILE,      /* the system refused to read or write */
    PL_NO_MEMORY,
    PL_CANCELLED
} pl_status;

/* Hears the share of the work that is done, from 0 to 1, and returns false to cancel.
 * Any thread may call it, but never two at once. */
typedef bool pl_poll(void *user, double done);

/* A batch uses no more, since OpenBLAS is usually built with working memory for this many callers. */
enum { PL_MOST_THREADS = 64 };

typedef struct {
    int threads;       /* the most that a call may use; results never depend on it */
    pl_poll *poll;     /* may be NULL */
    void *user;        /* handed to poll */
    char message[512]; /* one line, set whenever a call returns anything but PL_OK */
    int host_blas_threads;
} pl_context;

/* The cores that this process may use, up to OMP_NUM_THREADS, SLURM_CPUS_PER_TASK and SLURM_CPUS_ON_NODE. */
int pl_available_cores(void);

/* Prepares a context; threads = 0 means every available core. OpenBLAS needs address space for each thread, so under a
 * limit there may be fewer, and with room for none this returns PL_NO_MEMORY. Until pl_context_close, OpenBLAS runs on
 * one thread, since the library brings its own. GSL's aborting error handler is turned off for good. */
pl_status pl_context_open(pl_context *context, int threads);

/* Gives OpenBLAS back the thread count that it had. */
void pl_context_close(pl_context *context);

/* Stores a printf-style message and returns the status. */
pl_status pl_fail(pl_context *context, pl_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Returns PL_NO_MEMORY with its message. */
static inline pl_status pl_out_of_memory(pl_context *context) {
    pl_fail(context, PL_NO_MEMORY, "not enough memory");
    return PL_NO_MEMORY;
}

/* Reports the share done. Returns PL_CANCELLED if the work should stop. Long loops call it every few milliseconds. */
pl_status pl_progress(pl_context *context, double done);

/* One piece of a batch. Its context has one thread, and its progress counts towards the whole batch. */
typedef pl_status pl_task(pl_context *context, void *data, size_t index);

/* Runs tasks 0 to count - 1 on the context's threads. If any fail, returns the status and message of the first. */
pl_status pl_parallel(pl_context *context, size_t count, pl_task *task, void *data);

/* Carries a task on from its last turn until this share of it is done; `until` is 1 in its last turn. It reports its
 * progress as a share of the whole task. Two turns of one task never overlap, and none follows its failure. */
typedef pl_status pl_turn(pl_context *context, void *data, size_t index, double until);

/* As pl_parallel, for a few long tasks. Run whole, the last would keep one thread busy while the others wait, so the
 * last few take turns and end together. At most two tasks a thread are under way at a time. */
pl_status pl_take_turns(pl_context *context, size_t count, pl_turn *turn, void *data);

#endif
