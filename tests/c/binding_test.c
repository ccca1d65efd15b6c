/* Runs a script of tests/c/binding, which treats the Lua module ill, in a program that the sanitizers can watch.
 * The script starts in the given folder, since a spoiled argument can name a file. */
#include "bind/bind.h"
#include "failing_memory.h"

#include <limits.h>
#include <lualib.h>
#include <unistd.h>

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

int main(int count, char **words) {
    char root[PATH_MAX];
    CHECK(count == 3 && getcwd(root, sizeof root));
    const char *script = words[1], *folder = words[2];
    bool refused = false;
    lua_State *L = lua_newstate(allocate, &refused);
    CHECK(L);
    luaL_openlibs(L);
    luaL_requiref(L, "plateau.core", luaopen_plateau_core, false);
    lua_register(L, "starve", starve);
    lua_getglobal(L, "package");
    lua_pushfstring(L, "%s/lua/?.lua;%s/lua/?/init.lua;%s/tests/?.lua", root, root, root);
    lua_setfield(L, -2, "path");
    bool failed = luaL_loadfile(L, script) || chdir(folder) != 0 || lua_pcall(L, 0, 0, 0);
    if (failed)
        fprintf(stderr, "%s: %s\n", script, lua_tostring(L, -1));
    else
        printf("ok %s\n", script);
    lua_close(L);
    return failed;
}
