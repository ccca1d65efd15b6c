/* An error inside a coroutine leaves nothing of a call open. */
#include "bind/bind.h"
#include "check.h"

#include <cblas.h>
#include <lualib.h>

static void restores_blas_threads(void) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "core", luaopen_plateau_core, true);
    openblas_set_num_threads(2);
    int before = openblas_get_num_threads();
    CHECK(luaL_dostring(L, "dead = coroutine.create(core.write_file)\n"
                           "local resumed, problem = coroutine.resume(dead, { path = '/dev/null/x' }, '')\n"
                           "assert(not resumed and problem:find 'cannot write')\n"
                           "assert(#coroutine.wrap(core.permutation)(3, 1) == 3)") == LUA_OK);
    CHECK(openblas_get_num_threads() == before);
    lua_close(L);
}

int main(void) {
    RUN(restores_blas_threads);
}
