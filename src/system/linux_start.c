/* As it loads, OpenBLAS starts a thread for every core, and each spins for a tenth of a second. plateau never uses
 * them, so the process shows one core while its libraries load. An environment variable would be set too late. */
#include <sched.h>
#include <stdbool.h>

static cpu_set_t allowed;
static bool narrowed;

static void show_one_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    narrowed = sched_getaffinity(0, sizeof allowed, &allowed) == 0 && sched_setaffinity(0, sizeof one, &one) == 0;
}

/* This runs before any library's constructor, and the executable's own constructor after them all. */
__attribute__((section(".preinit_array"), used)) static void (*const before_libraries)(void) = show_one_core;

__attribute__((constructor)) static void show_every_core(void) {
    if (narrowed)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
