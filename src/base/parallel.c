#include "plateau/context.h"

#include "base/sizes.h"

#include <pthread.h>
#include <string.h>

enum { TURNS = 64 };

typedef struct task_batch task_batch;

typedef struct {
    task_batch *batch;
    size_t index, turns_left;
    double done;
} open_task;

struct task_batch {
    pl_context *parent;
    pl_turn *turn;
    void *data;
    size_t count, threads, turns;
    pthread_mutex_t lock; /* guards everything below, and the parent's poll and message */
    size_t next;
    open_task paused[PL_MOST_THREADS];
    size_t pauses;
    size_t first_failed; /* count while none has */
    pl_status status;
    double done; /* in tasks */
    bool cancelled;
};

/* Tasks after a failed one stop, and those before it go on, so the failure reported is the same on any thread count. */
static bool poll_task(void *user, double done) {
    open_task *task = user;
    task_batch *batch = task->batch;
    const pl_context *parent = batch->parent;
    pthread_mutex_lock(&batch->lock);
    batch->done += done - task->done;
    task->done = done;
    if (!batch->cancelled && parent->poll && !parent->poll(parent->user, batch->done / (double)batch->count))
        batch->cancelled = true;
    bool wanted = !batch->cancelled && task->index < batch->first_failed;
    pthread_mutex_unlock(&batch->lock);
    return wanted;
}

/* The paused task with the most turns left, or NULL. */
static open_task *furthest_behind(task_batch *batch) {
    open_task *furthest = NULL;
    for (open_task *task = batch->paused; task < batch->paused + batch->pauses; task++)
        if (!furthest || task->turns_left > furthest->turns_left)
            furthest = task;
    return furthest;
}

/* A task that changes threads loses its cache. So a thread gives its own up only when the last ones are to begin, and
 * only for one with twice as far to go. Returns false when nothing is left for this thread. */
static bool choose_task(task_batch *batch, open_task *own) {
    pthread_mutex_lock(&batch->lock);
    size_t unbegun = batch->next < batch->first_failed ? batch->first_failed - batch->next : 0;
    open_task *behind = furthest_behind(batch), held = *own;
    if (unbegun > 0 && (held.turns_left == 0 || (unbegun <= batch->threads && batch->turns >= 2 * held.turns_left)))
        *own = (open_task){batch, batch->next++, batch->turns, 0};
    else if (behind && behind->turns_left >= 2 * held.turns_left) {
        *own = *behind;
        *behind = batch->paused[--batch->pauses];
    }
    if (held.turns_left > 0 && own->index != held.index)
        batch->paused[batch->pauses++] = held;
    pthread_mutex_unlock(&batch->lock);
    return own->turns_left > 0;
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
    open_task own = {0};
    while (choose_task(batch, &own)) {
        pl_context context = {.threads = 1, .poll = poll_task, .user = &own};
        double until = 1 - (double)--own.turns_left / (double)batch->turns;
        pl_status status = batch->turn(&context, batch->data, own.index, until);
        if (status == PL_OK)
            status = pl_progress(&context, until > own.done ? until : own.done);
        if (status != PL_OK) {
            record_failure(batch, own.index, status, &context);
            own.turns_left = 0;
        }
    }
    return NULL;
}

/* Plain threads that end with the batch, not OpenMP's pool: the process can fork afterwards, no idle thread spins, and
 * a thread that cannot start only makes the batch slower. */
static pl_status run_batch(pl_context *context, size_t count, size_t turns, pl_turn *turn, void *data) {
    size_t threads = pl_smaller((size_t)context->threads, PL_MOST_THREADS), helpers = 0;
    task_batch batch = {context, turn, data, count, threads, turns, PTHREAD_MUTEX_INITIALIZER, .first_failed = count};
    pthread_t helper[PL_MOST_THREADS];
    while (helpers + 1 < pl_smaller(threads, count) && pthread_create(&helper[helpers], NULL, work, &batch) == 0)
        helpers++;
    work(&batch);
    for (size_t i = 0; i < helpers; i++)
        pthread_join(helper[i], NULL);
    pthread_mutex_destroy(&batch.lock);
    return batch.status;
}

pl_status pl_take_turns(pl_context *context, size_t count, pl_turn *turn, void *data) {
    bool shared = context->threads > 1 && count > (size_t)context->threads;
    return run_batch(context, count, shared ? TURNS : 1, turn, data);
}

typedef struct {
    pl_task *task;
    void *data;
} whole_tasks;

static pl_status run_whole(pl_context *context, void *data, size_t index, double until) {
    (void)until;
    const whole_tasks *tasks = data;
    return tasks->task(context, tasks->data, index);
}

pl_status pl_parallel(pl_context *context, size_t count, pl_task *task, void *data) {
    return run_batch(context, count, 1, run_whole, &(whole_tasks){task, data});
}
