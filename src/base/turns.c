#include "base/turns.h"

#include "plateau/arena.h"

#include <math.h>
#include <pthread.h>

enum { TURNS = 8 };

typedef struct {
    pthread_mutex_t lock;
    size_t turns_taken;
    bool failed;
} task_state;

/* Tasks are under way in waves, since each holds its working memory until it ends. */
typedef struct {
    pl_turn *turn;
    void *data;
    size_t count, turns, waves;
    task_state *task;
} schedule;

typedef struct {
    pl_context *outer;
    double from, until;
} stretch;

static bool poll_turn(void *user, double done) {
    const stretch *turn = user;
    return pl_progress(turn->outer, fmax(0, fmin(1, (done - turn->from) / (turn->until - turn->from)))) == PL_OK;
}

/* Within a wave, the tasks come round in order. */
static size_t whose_turn(const schedule *plan, size_t slot) {
    size_t wave = ((slot / plan->turns + 1) * plan->waves - 1) / plan->count;
    size_t first = wave * plan->count / plan->waves, end = (wave + 1) * plan->count / plan->waves;
    return first + (slot - first * plan->turns) % (end - first);
}

/* Turns shorten towards the end, where a thread that has finished waits for another's last one. */
static double share_after(const schedule *plan, size_t turns) {
    return 1 - pow(1 - (double)turns / (double)plan->turns, 1.5);
}

static pl_status take_turn(pl_context *context, void *data, size_t slot) {
    const schedule *plan = data;
    size_t index = whose_turn(plan, slot);
    task_state *task = &plan->task[index];
    pthread_mutex_lock(&task->lock);
    size_t taken = task->turns_taken++;
    stretch turn = {context, share_after(plan, taken), share_after(plan, taken + 1)};
    pl_context inner = {.threads = 1, .poll = poll_turn, .user = &turn};
    pl_status status = task->failed ? PL_OK : plan->turn(&inner, plan->data, index, turn.until);
    task->failed |= status != PL_OK;
    pthread_mutex_unlock(&task->lock);
    return status == PL_OK ? PL_OK : pl_fail(context, status, "%s", inner.message);
}

pl_status pl_take_turns(pl_context *context, size_t count, pl_turn *turn, void *data) {
    size_t threads = (size_t)context->threads;
    bool shared = threads > 1 && count > threads;
    pl_arena arena = {0};
    schedule plan = {turn,
                     data,
                     count,
                     shared ? TURNS : 1,
                     shared ? count / (threads + 1) : count,
                     PL_NEW(&arena, task_state, count)};
    if (!plan.task)
        return pl_out_of_memory(context);
    for (size_t i = 0; i < count; i++)
        pthread_mutex_init(&plan.task[i].lock, NULL);
    pl_status status = pl_parallel(context, count * plan.turns, take_turn, &plan);
    for (size_t i = 0; i < count; i++)
        pthread_mutex_destroy(&plan.task[i].lock);
    pl_arena_free(&arena);
    return status;
}
