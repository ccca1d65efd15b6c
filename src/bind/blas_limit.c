/* As it loads, OpenBLAS starts a thread for every core. Under a limit on address space they may try for ever to get
 * their buffers, and the host could then never exit. The module is linked so that this runs before OpenBLAS starts. */
#include <stdlib.h>
#include <sys/resource.h>

__attribute__((constructor)) static void forgo_blas_pool_under_limit(void) {
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
        (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY))
        setenv("OPENBLAS_NUM_THREADS", "1", 0);
}
