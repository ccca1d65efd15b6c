#include "plateau/context.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    pl_context *parent;
    pl_task *task;
    void *data;
    size_t count;
    pthread_mutex_t lock; /* guards everything below, and the parent's poll and message */
    size_t next;
    size_t first_failed; /* count while none has */
    pl_status status;
    double done; /* in tasks */
    bool cancelled;
} task_batch;

typedef struct {
    task_batch *batch;
    size_t index;
    double done;
} running_task;

/* Tasks after a failed one stop, and those before it go on, so the failure reported is the same on any thread count. */
static bool poll_task(void *user, double done) {
    running_task *running = user;
    task_batch *batch = running->batch;
    const pl_context *parent = batch->parent;
    pthread_mutex_lock(&batch->lock);
    batch->done += done - running->done;
    running->done = done;
    if (!batch->cancelled && parent->poll && !parent->poll(parent->user, batch->done / (double)batch->count))
        batch->cancelled = true;
    bool wanted = !batch->cancelled && running->index < batch->first_failed;
    pthread_mutex_unlock(&batch->lock);
    return wanted;
}

static bool claim_task(task_batch *batch, size_t *index) {
    pthread_mutex_lock(&batch->lock);
    *index = batch->next++;
    bool claimed = *index < batch->first_failed;
    pthread_mutex_unlock(&batch->lock);
    return claimed;
}

static void record_failure(task_batch *batch, size_t index, pl_status status, const pl_context *context) {
    pthread_mutex_lock(&batch->lock);
    if (index < batch->first_failed) {
        batch->first_failed = index;
        batch->status = status;
        memcpy(batch->parent->message, context->message, sizeof context->message);
    }
    pthread_mutex_unlock(&batch->lock);
}

static void *work(void *user) {
    task_batch *batch = user;
    size_t index;
    while (claim_task(batch, &index)) {
        running_task running = {batch, index, 0};
        pl_context context = {.threads = 1, .poll = poll_task, .user = &running};
        pl_status status = batch->task(&context, batch->data, index);
        if (status == PL_OK)
            status = pl_progress(&context, 1);
        if (status != PL_OK)
            record_failure(batch, index, status, &context);
    }
    return NULL;
}

/* Plain threads that end with the batch, not OpenMP's pool: the process can fork afterwards, no idle thread spins, and
 * a thread that cannot start only makes the batch slower. */
pl_status pl_parallel(pl_context *context, size_t count, pl_task *task, void *data) {
    enum { MOST_HELPERS = PL_MOST_THREADS - 1 };
    task_batch batch = {context, task, data, count, PTHREAD_MUTEX_INITIALIZER, .first_failed = count};
    pthread_t helper[MOST_HELPERS];
    size_t helpers = 0;
    while (helpers < MOST_HELPERS && helpers + 1 < (size_t)context->threads && helpers + 1 < count &&
           pthread_create(&helper[helpers], NULL, work, &batch) == 0)
        helpers++;
    work(&batch);
    for (size_t i = 0; i < helpers; i++)
        pthread_join(helper[i], NULL);
    pthread_mutex_destroy(&batch.lock);
    return batch.status;
}
