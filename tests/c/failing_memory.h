/* Makes each allocation of an action fail in turn. Include it in one file of a test program. Arenas, the library's only
 * source of memory, call calloc, which the test programs are linked to wrap. The sanitizers' run finds any leak. */
#ifndef PLATEAU_FAILING_MEMORY_H
#define PLATEAU_FAILING_MEMORY_H

#include "check.h"
#include "plateau/arena.h"
#include "plateau/context.h"

static _Atomic long allocations_until_failure = -1;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *failing_calloc(size_t count, size_t size) {
    return allocations_until_failure-- == 0 ? NULL : real_calloc(count, size);
}

typedef pl_status memory_action(pl_context *context, pl_arena *arena, void *data);

/* Every run with a failed allocation must return PL_NO_MEMORY, and the first without one PL_OK. */
static inline void check_each_allocation_failing(memory_action *action, void *data) {
    for (long failing = 0;; failing++) {
        pl_context context;
        pl_context_open(&context, 1);
        pl_arena arena = {0};
        allocations_until_failure = failing;
        pl_status status = action(&context, &arena, data);
        bool one_failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        pl_arena_free(&arena);
        pl_context_close(&context);
        CHECK(status == (one_failed ? PL_NO_MEMORY : PL_OK));
        if (!one_failed) {
            CHECK(failing > 0);
            return;
        }
    }
}

#endif
