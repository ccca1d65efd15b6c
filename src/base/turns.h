/* A few long tasks on a few threads. Run whole, the last task would keep one thread busy while the others wait, so the
 * tasks take turns and end together. */
#ifndef PLATEAU_TURNS_H
#define PLATEAU_TURNS_H

#include "plateau/context.h"

/* Carries a task on from its last turn until this share of it is done; `until` is 1 in its last turn. It reports its
 * progress as a share of the whole task. Two turns of one task never overlap, and none follows a failure. */
typedef pl_status pl_turn(pl_context *context, void *data, size_t index, double until);

/* As pl_parallel. At most three tasks a thread, and one more, are under way at a time. */
pl_status pl_take_turns(pl_context *context, size_t count, pl_turn *turn, void *data);

#endif
