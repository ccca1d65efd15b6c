/* The Lua module under ill treatment, in a program that the sanitizers can watch. The scripts in binding/ do the work.
 */
#include "bind/bind.h"
#include "failing_memory.h"

#include <lualib.h>

enum { LARGEST_BLOCK = 1 << 28 };

/* Lua collects garbage and tries again when an allocation fails, so it is refused twice. */
static void *allocate(void *refused, void *block, size_t old_size, size_t size) {
    if (size == 0) {
        free(block);
        return NULL;
    }
    bool *again = refused, grows = !block || size > old_size;
    if (grows && *again) {
        *again = false;
        return NULL;
    }
    if (grows && allocations_until_failure-- == 0) {
        *again = true;
        return NULL;
    }
    return size > LARGEST_BLOCK ? NULL : realloc(block, size);
}

/* starve(k, action) makes the allocation after the first k fail. Returns whether it came to that, then as pcall does.
 */
static int starve(lua_State *L) {
    lua_Integer allowed = luaL_checkinteger(L, 1);
    allocations_until_failure = allowed;
    int status = lua_pcall(L, 0, 1, 0);
    bool reached = allocations_until_failure < 0;
    allocations_until_failure = -1;
    lua_pushboolean(L, reached);
    lua_pushboolean(L, status == LUA_OK);
    lua_rotate(L, -3, 2);
    return 3;
}

static void run_script(const char *path) {
    bool refused = false;
    lua_State *L = lua_newstate(allocate, &refused);
    CHECK(L);
    luaL_openlibs(L);
    luaL_requiref(L, "plateau.core", luaopen_plateau_core, false);
    lua_register(L, "starve", starve);
    bool failed = luaL_dostring(L, "package.path = 'lua/?.lua;lua/?/init.lua;tests/?.lua'") || luaL_dofile(L, path);
    if (failed)
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    CHECK(!failed);
}

static void each_failed_allocation_is_an_error(void) {
    run_script("tests/c/binding/starved.lua");
}

static void no_argument_crashes_a_primitive(void) {
    run_script("tests/c/binding/hostile.lua");
}

int main(void) {
    RUN(each_failed_allocation_is_an_error);
    RUN(no_argument_crashes_a_primitive);
    return 0;
}
